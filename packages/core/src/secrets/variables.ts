import { secretsInUrls } from "./urls.ts";

type Variables = Readonly<Record<string, string | undefined>>;

const secretName =
  /(?:secrets?|token|password|passwd|passphrase|credentials?|apikey|authorization|_pwd|(?:^|_)(?:keys?|pass|auth|salt|pat|dsn|cookie|webhook(?:_url)?))(?:_(?:base|base64|b64|value|\d+|prod|production|live|staging|test|dev))?$/;
const ordinaryWord =
  /^(?:true|false|enabled|disabled|default|production|development|staging|testing|localhost|postgres(?:ql)?|password|secret|changeme|example|required|optional|undefined|verbose|warning)$/i;
const ordinaryShape =
  /^(?:\d{1,3}(?:\.\d{1,3}){3}|[~.]{0,2}(?:\/[a-z_.-][a-z\d_.-]{0,30})+\/?|\$\{\w+\}|\$[A-Z_]+|(?:https?:\/\/)?(?:localhost|127\.0\.0\.1)(?::\d+)?\/?)$/;
const pemBlocks = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?:(?!-----)[\s\S]){0,16384})-----END/g;

/** What is secret among variables of which most are not: by their names, or inside their values. */
export function secretsInVariables(variables: Variables): string[] {
  return Object.entries(variables).flatMap(([name, value = ""]) => secretsInVariable(name, value));
}

export function secretsInVariable(name: string, value: string): string[] {
  if (/_HEADERS$/.test(name))
    return value.split(/[\n,]/).flatMap((header) => {
      const [, field = "", content = ""] = /^\s*([\w-]+)\s*[:=]\s*(.*)/.exec(header) ?? [];
      return secretsInVariable(field.toLowerCase(), content);
    });
  const words = name.replace(/([a-z])([A-Z])/g, "$1_$2").replace(/[^a-z\d]+/gi, "_");
  return secretName.test(words.toLowerCase()) ? secretsInValue(value) : secretsInText(value);
}

/** What to mask of a value that is known to be secret. Of a URL with a password, the rest stays readable. */
export function secretsInValue(value: string): string[] {
  const inside = secretsInText(value);
  if (/^[\w+:]+:\/\/\S+$/.test(value) && secretsInUrls(value).length > 0) return inside;
  return [...inside, value.trim().replace(/^(?:Bearer|Basic) +/, "")].filter(isTelling);
}

/** Credentials in URLs, and private keys. A key goes by lines, since tools number and indent them. */
export function secretsInText(text: string): string[] {
  const keyLines = [...text.matchAll(pemBlocks)].flatMap(([, body = ""]) => body.split(/\s+|\\[rn]/));
  return [...secretsInUrls(text), ...keyLines].filter(isTelling);
}

function isTelling(value: string): boolean {
  return value !== "" && !ordinaryWord.test(value) && !ordinaryShape.test(value);
}
