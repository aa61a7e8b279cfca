type Variables = Readonly<Record<string, string | undefined>>;

/** Who and where the user is, and how the machine reaches the network. */
const machine =
  /^(?:HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LANGUAGE|LC_[A-Z]+|XDG_(?:CONFIG|CACHE|DATA|STATE)_HOME|SSH_AUTH_SOCK|SHONIN_BROWSER|(?:HTTPS?|ALL|NO)_PROXY|(?:https?|all|no)_proxy|SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS|(?:CURL|REQUESTS)_CA_BUNDLE|GIT_SSL_CAINFO|CARGO_HTTP_CAINFO|PIP_CERT)$/;

/** Where compilers, version managers and package caches are. None of these names a project's data. */
const toolchain =
  /^(?:PATH|NVM_(?:DIR|BIN)|FNM_DIR|VOLTA_HOME|PNPM_HOME|COREPACK_HOME|BUN_INSTALL|DENO_DIR|ASDF_(?:DIR|DATA_DIR)|MISE_(?:DATA|CONFIG)_DIR|PYENV_(?:ROOT|VERSION)|VIRTUAL_ENV|CONDA_PREFIX|UV_(?:PYTHON|CACHE_DIR)|CARGO_HOME|RUSTUP_(?:HOME|TOOLCHAIN)|GO(?:PATH|ROOT|BIN|PROXY|PRIVATE|MODCACHE|TOOLCHAIN)|JAVA_HOME|ANDROID_HOME|DOTNET_ROOT|GEM_(?:HOME|PATH)|RBENV_(?:ROOT|VERSION)|COMPOSER_HOME|PLAYWRIGHT_BROWSERS_PATH|PKG_CONFIG_PATH|LD_LIBRARY_PATH|SDKROOT|DEVELOPER_DIR|CC|CXX)$/;

/** Caches that the user has moved. */
const caches =
  /^(?:p?npm_config_(?:cache|cache_dir|store_dir)|P?NPM_CONFIG_(?:CACHE|CACHE_DIR|STORE_DIR)|YARN_(?:CACHE|GLOBAL)_FOLDER|(?:BUN_INSTALL|PIP|POETRY|COMPOSER)_CACHE_DIR|GOCACHE|(?:GRADLE|MAVEN)_USER_HOME)$/;

/** What a local client sends with a task, so that its steps find the tools that the user's shell finds. */
export function toolchainVariables(variables: Variables): Record<string, string> {
  return { ...pick(variables, toolchain), ...pick(variables, caches) };
}

/**
 * What steps inherit from the daemon. It is an allowlist because the daemon outlives the shell that started it,
 * whose DATABASE_URL would point one project's tests at another's data.
 */
export function inheritedVariables(variables: Variables): Record<string, string> {
  return { ...pick(variables, machine), ...toolchainVariables(variables) };
}

function pick(variables: Variables, names: RegExp): Record<string, string> {
  const picked: Record<string, string> = {};
  for (const [name, value] of Object.entries(variables)) {
    if (value !== undefined && names.test(name) && !value.includes("\0")) picked[name] = value;
  }
  return picked;
}
