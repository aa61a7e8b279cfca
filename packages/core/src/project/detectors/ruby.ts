import { type Detection, hasFile, type Repository, readText } from "./repository.ts";

export function detectRuby(repo: Repository): Detection | null {
  if (!hasFile(repo, "Gemfile")) return null;
  const test = testCommand(repo);
  // A Gemfile with no tests beside it is often only for a site or a release tool.
  if (!test) return null;
  const cleanUp = hasFile(repo, "Gemfile.lock") ? "" : " && rm -f Gemfile.lock";
  return {
    test: `bundle exec ${test}`,
    // A task cannot write to the machine's own gems.
    setup: `bundle config set --local path vendor/bundle && bundle install${cleanUp}`,
  };
}

function testCommand(repo: Repository): string | null {
  const has = (pattern: RegExp): boolean => repo.paths.some((path) => pattern.test(path));
  const rakefile = readText(repo, "Rakefile");
  const hasTask = /\bTestTask\b|\btask[ (]+:?["']?test\b/.test(rakefile);
  // minitest has specs too.
  if (has(/^spec\/.*_spec\.rb$/))
    return hasTask && !hasFile(repo, ".rspec") && !/rspec/i.test(rakefile) ? "rake test" : "rspec";
  if (!has(/^test\/(.*_test|(.*\/)?(test|spec)_[^/]*)\.rb$/)) return null;
  if (hasFile(repo, "config/application.rb")) return "rails test";
  return hasTask ? "rake test" : null;
}
