import { type Detection, hasFile, type Repository } from "./repository.ts";

const gradleFiles = ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];

export const jvmFiles: string[] = ["pom.xml", ...gradleFiles];

/** Neither needs setup: each downloads to its own cache as it builds. */
export function detectJvm(repo: Repository): Detection | null {
  if (!repo.paths.some((path) => /(^|\/)(src\/\w*[tT]est|tests?)\/.*\.(java|kt|groovy|scala)$/.test(path)))
    return null;
  const hasGradleWrapper = hasFile(repo, "gradlew") && hasFile(repo, "gradle/wrapper/gradle-wrapper.jar");
  // Through sh, because a wrapper that was committed on Windows is not executable.
  if (hasFile(repo, "pom.xml") && !hasGradleWrapper) {
    const hasWrapper = hasFile(repo, "mvnw") && hasFile(repo, ".mvn/wrapper/maven-wrapper.properties");
    // `target` outlives the cleaning of the check folder, with the classes and resources of another commit.
    return { test: `${hasWrapper ? "sh ./mvnw" : "mvn"} -B clean test` };
  }
  if (!hasFile(repo, ...gradleFiles)) return null;
  // A daemon would be shared between tasks, outside their limits.
  return { test: `${hasGradleWrapper ? "sh ./gradlew" : "gradle"} --no-daemon test` };
}
