import { childrenOf, expandHome, locate, pathsIn, type Variables } from "./paths.ts";

/** What a package manager reads to install, such as `~/.npmrc` or `~/.m2/settings.xml`, is not here. */
const STORES = `
  ~/.ssh ~/.gnupg ~/.netrc ~/.git-credentials ~/.git-credential-cache ~/.config/git/credentials ~/.cache/git
  ~/.config/gh ~/.config/hub ~/.config/glab-cli ~/.config/github-copilot
  ~/.aws ~/.azure ~/.config/gcloud ~/.boto ~/.s3cfg ~/.oci ~/.kube ~/.config/doctl ~/.config/hcloud
  ~/.config/rclone ~/.config/.wrangler ~/.wrangler ~/.config/netlify ~/.local/share/com.vercel.cli
  ~/.fly/config.yml ~/.pulumi/credentials.json ~/.terraform.d/credentials.tfrc.json ~/.terraformrc
  ~/.docker/config.json ~/.config/containers/auth.json ~/.config/stripe ~/.cache/huggingface/token
  ~/.cache/huggingface/stored_tokens ~/.pypirc ~/.gem/credentials ~/.local/share/gem/credentials
  ~/.pgpass ~/.my.cnf ~/.vault-token ~/.password-store ~/.config/op ~/.config/sops ~/.local/share/keyrings
  ~/.local/share/kwalletd ~/.mozilla ~/.config/google-chrome ~/.config/chromium ~/.config/BraveSoftware
  ~/.config/microsoft-edge ~/.Xauthority ~/.local/share/fish/fish_history`
  .trim()
  .split(/\s+/);

const MOVED =
  /^(SSH_AUTH_SOCK|GNUPGHOME|NETRC|GH_CONFIG_DIR|AWS_(SHARED_CREDENTIALS|WEB_IDENTITY_TOKEN)_FILE|AZURE_CONFIG_DIR|CLOUDSDK_CONFIG|GOOGLE_APPLICATION_CREDENTIALS|KUBECONFIG|PGPASSFILE|PASSWORD_STORE_DIR)$/;

/** Where the user keeps credentials. `given` is the command's environment, and what that names is meant for it. */
export function credentialStores(home: string, daemonEnv: Variables, given: Variables): string[] {
  const meant = pathsIn(given, MOVED);
  return [
    ...STORES.flatMap((path) => [locate(path, home, daemonEnv), expandHome(path, home)]),
    ...childrenOf(home, /^\.\w+_history$/),
    ...pathsIn(daemonEnv, MOVED).filter((path) => !meant.includes(path)),
  ];
}
