import {
  type messages,
  type PGlite,
  parse,
  protocol,
  type QueryOptions,
  type Results,
} from "@electric-sql/pglite";

export type RunQuery = <Row>(
  text: string,
  params?: unknown[],
  options?: QueryOptions,
) => Promise<Results<Row>>;

type Statement = { name: string; paramTypes: number[]; description: messages.BackendMessage[] };

// Each kept statement holds a plan in Postgres's memory. Lists of values make a new text for each length.
const MOST_STATEMENTS = 256;
/** The rows of any other, such as a cursor's `fetch`, can change shape. */
const KEEPABLE = /^\s*(--.*\s+)*(select|insert|update|delete|with)\b/i;

const { serialize } = protocol;

/**
 * PGlite's own `query` parses and plans each time, in six calls into Postgres. This one keeps the statement,
 * and needs one. The caller must hold PGlite's transaction lock.
 */
export function preparedQueries(pglite: PGlite): RunQuery {
  const kept = new Map<string, Statement>();
  let lastNumber = 0;

  function send(...parts: Uint8Array[]): Promise<messages.BackendMessage[]> {
    return pglite.execProtocolStream(Buffer.concat(parts), { syncToFs: false });
  }

  async function prepare(text: string): Promise<Statement> {
    const name = KEEPABLE.test(text) ? `s${++lastNumber}` : "";
    const description = await send(
      serialize.parse({ name, text }),
      serialize.describe({ type: "S", name }),
      serialize.sync(),
    );
    return { name, description, paramTypes: parse.parseDescribeStatementResults(description) };
  }

  async function statementFor(text: string): Promise<Statement> {
    const statement = kept.get(text) ?? (await prepare(text));
    // A map keeps the order of insertion, so its first entry is the one that was used longest ago.
    kept.delete(text);
    if (statement.name !== "") kept.set(text, statement);
    const [oldest] = kept.keys();
    if (oldest !== undefined && kept.size > MOST_STATEMENTS) await forget(oldest);
    return statement;
  }

  async function forget(text: string): Promise<void> {
    const name = kept.get(text)?.name;
    kept.delete(text);
    if (name) await send(serialize.close({ type: "S", name }), serialize.sync());
  }

  function toText(value: unknown, type = 0): string | null {
    if (value === null || value === undefined) return null;
    return (pglite.serializers[type] ?? String)(value);
  }

  return <Row>(text: string, params: unknown[] = [], options?: QueryOptions) =>
    pglite._runExclusiveQuery(async () => {
      const { name, paramTypes, description } = await statementFor(text);
      const values = params.map((value, index) => toText(value, paramTypes[index]));
      const answer = await send(
        serialize.bind({ statement: name, values }),
        serialize.execute(),
        serialize.sync(),
      ).catch(async (error: unknown) => {
        // A change of schema may be the cause.
        await forget(text);
        throw error;
      });
      return parse.parseResults([...description, ...answer], pglite.parsers, options)[0] as Results<Row>;
    });
}
