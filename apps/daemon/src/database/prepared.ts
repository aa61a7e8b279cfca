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
const MOST_PARAMS = 24;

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

  async function prepare(text: string, paramCount: number): Promise<Statement> {
    const name = paramCount <= MOST_PARAMS && kept.size < MOST_STATEMENTS ? `s${++lastNumber}` : "";
    const description = await send(
      serialize.parse({ name, text }),
      serialize.describe({ type: "S", name }),
      serialize.sync(),
    );
    const statement = { name, description, paramTypes: parse.parseDescribeStatementResults(description) };
    if (name !== "") kept.set(text, statement);
    return statement;
  }

  function toText(value: unknown, type = 0): string | null {
    if (value === null || value === undefined) return null;
    return (pglite.serializers[type] ?? String)(value);
  }

  return <Row>(text: string, params: unknown[] = [], options?: QueryOptions) =>
    pglite._runExclusiveQuery(async () => {
      const { name, paramTypes, description } = kept.get(text) ?? (await prepare(text, params.length));
      const values = params.map((value, index) => toText(value, paramTypes[index]));
      const answer = await send(
        serialize.bind({ statement: name, values }),
        serialize.execute(),
        serialize.sync(),
      );
      return parse.parseResults([...description, ...answer], pglite.parsers, options)[0] as Results<Row>;
    });
}
