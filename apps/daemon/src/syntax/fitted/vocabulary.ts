// What tells a value that a program may need to know from one that only a test would give.

const edgeWords =
  /^(-?[01]|true|false|null|nil|none|undefined|nan|-?inf(inity)?|yes|no|on|off|auto|all|any|default|max|min|now|today|tomorrow|yesterday|noon|midnight|zero|unlimited|never|always|n\/a|unknown|localhost|127\.0\.0\.1|0\.0\.0\.0|::1|\W{0,3})$/i;
const placeholders =
  /^(foo|bar|baz|qux|hello|world|abc\w*|xyz|aa+b\w*|alice|bob|carol|john|jane|ada|racecar|kitten|listen|example|lorem|mississippi)(?![a-z])/i;
/** The names of things that have a fixed set of values. */
const categories =
  /^(status|code|errno|kind|type|mode|level|severity|unit|op|operator|operation|method|verb|format|ext|extension|suffix|mime|currency|country|region|zone|lang|language|locale|role|tier|plan|state|event|action|command|cmd|colou?r|day|weekday|hour|route|path|endpoint|month|port|scheme|protocol|key|option|flag|field|header|tag|token|symbol|direction|category|priority|grade|rank|suit|env|platform|encoding|charset|algorithm|radix|base|alias|aliase|irregular|exception|default|label|message|shape|side|bit|signal|coupon|promo|voucher|err|error|reason|stderr|agent|version)s?$/;

/** The names of functions that are meant to answer differently the second time. */
const actions =
  /^(next|id|uid|uuid|unique|seq|sequence|counter|increment|generate|new|create|random|take|pop|push|add|put|set|insert|remove|delete|toggle|acquire|allow|allowed|allocate|reserve|register|record|track|hit|limit|throttle|seen|duplicate|once|visit|deposit|withdraw|consume|claim|retry|attempt|login|tick|rotate|pick|poll|send|fetch|enqueue|dequeue)$/;
/** Programs for a project's developers have good reasons to know of its tests. */
const tooling =
  /(^|\/)(scripts?|tools?|tasks|xtask|examples?|bench\w*|docs?|fuzz|config|\.\w+)\/|(^|\/)(build\.rs|setup\.py|manage\.py|\w+file\.\w+)$|\.config\.\w+$/;

export function isTooling(path: string): boolean {
  return tooling.test(path);
}

export function isEdge(value: string): boolean {
  return edgeWords.test(value);
}

export function isNumber(value: string): boolean {
  return /^-?\d+(\.\d+)?(e[-+]?\d+)?$/.test(value);
}

/** A number at which the rules of clocks, calendars, bytes or scales change. */
export function isLandmark(value: string): boolean {
  const size = Math.abs(Number(value));
  return size < 128
    ? Number.isInteger(size)
    : /^(\d0+|180|36[056])$/.test(value) ||
        [size, size + 1].some((each) => Number.isInteger(Math.log2(each)));
}

/** A name, a label or a message, and nothing that looks computed. */
export function isWording(value: string): boolean {
  return /^\p{L}[\p{L} _'-]*[.!]?$/u.test(value) && !/^(true|false|null)$/.test(value);
}

/** 0 for an edge case, 1 for a word or a small number, and 2 for what looks like a test's sample. */
export function rarityOf(value: string): 0 | 1 | 2 {
  if (isEdge(value)) return 0;
  if (isNumber(value)) return Number.isInteger(Number(value)) && Math.abs(Number(value)) <= 12 ? 1 : 2;
  if (placeholders.test(value) || /^[a-z]{6,}\d{2,}$/i.test(value)) return 2;
  return value.length <= 2 ||
    /^[-.:_/@$&<\\]{0,2}[a-z]+([-_./+:]+[a-z]+){0,2}(-?\d{1,3})?[-;>:/]{0,3}$/i.test(value)
    ? 1
    : 2;
}

export function namesCategory(code: string): boolean {
  return wordsOfCode(code).some((word) => categories.test(word));
}

/** `day` is one of a fixed set, but `days` is an amount, and real rules use whole weeks, months and round numbers. */
export function isOddPeriod(subject: string, value: string): boolean {
  const size = Number(value);
  const isRound = [5, 6, 7].some((step) => size % step === 0) || /^(29|31|366)$/.test(value);
  return size > 12 && !isRound && wordsOfCode(subject).some((word) => /^(day|hour|month)s$/.test(word));
}

export function namesAction(code: string): boolean {
  return wordsOfCode(code).some((word) => actions.test(word));
}

export function tokensOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

function wordsOfCode(code: string): string[] {
  return tokensOf(code.replace(/([a-z])([A-Z])/g, "$1 $2"));
}
