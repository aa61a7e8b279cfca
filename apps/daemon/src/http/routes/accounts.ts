import { stat } from "node:fs/promises";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { folderVariables } from "@shonin/core/accounts/agents";
import { nameAccount } from "@shonin/core/accounts/wording";
import {
  type Account,
  accountSchema,
  createAccountSchema,
  profileSchema,
  spendSchema,
  updateAccountSchema,
} from "@shonin/core/api/accounts";
import { idSchema } from "@shonin/core/api/requests";
import { pageOf } from "@shonin/core/api/responses";
import { presentAccount, presentAccounts } from "../../accounts/present.ts";
import { findProfiles } from "../../accounts/profiles.ts";
import type { Runtime } from "../../runtime.ts";
import { forgetUsage, listUsage } from "../../store/account-usage.ts";
import {
  findAccount,
  insertAccount,
  listAccounts,
  removeAccount,
  type StoredAccount,
  updateAccount,
} from "../../store/accounts.ts";
import { newId } from "../../store/ids.ts";
import { readSpend } from "../../store/spend.ts";
import type { App } from "../app.ts";
import { HttpProblem } from "../problems.ts";

type Login = Pick<StoredAccount, "folder" | "variables">;

const one = { params: idSchema, response: { 200: accountSchema } };

export function accountRoutes(app: App, { db, env, databaseKind }: Runtime): void {
  /** A team's server need not have the folders of its workers. */
  async function requireFolder(folder: string | null): Promise<void> {
    if (
      folder === null ||
      databaseKind !== "embedded" ||
      (await stat(folder).catch(() => null))?.isDirectory()
    )
      return;
    throw new HttpProblem(
      400,
      `There is no folder ${folder}. Give the one in which the agent keeps that login.`,
    );
  }

  const read = async (id: string): Promise<Account> =>
    presentAccount(await findAccount(db, id), await listUsage(db));

  app.get(
    "/v1/accounts",
    { schema: { summary: "List accounts, with their limits", response: { 200: pageOf(accountSchema) } } },
    async () => ({ items: await presentAccounts(db), next: null }),
  );

  app.post(
    "/v1/accounts",
    { schema: { summary: "Add an account", body: createAccountSchema, response: { 201: accountSchema } } },
    async (
      { body: { label, agent = "claude", folder = null, variables = {}, concurrency = 2 }, caller },
      reply,
    ) => {
      await requireFolder(folder);
      const account = {
        id: newId(),
        createdBy: caller.name,
        label,
        agent,
        concurrency,
        ...checkLogin(agent, { folder, variables }),
      };
      // Two accounts on one login would each have their own concurrency, and each run into its usage limit.
      const twin = (await listAccounts(db)).find((other) => isSameLogin(other, account));
      if (twin)
        throw new HttpProblem(409, `That login is already account ${nameAccount(twin)}. Use that one.`);
      await insertAccount(db, account);
      return reply.code(201).send(await read(account.id));
    },
  );

  app.patch(
    "/v1/accounts/:id",
    { schema: { summary: "Change an account", body: updateAccountSchema, ...one } },
    async ({ params, body: { unset = [], ...body } }) => {
      const before = await findAccount(db, params.id);
      await requireFolder(body.folder ?? null);
      await updateAccount(db, before.id, (saved) => {
        const { label, folder, concurrency } = { ...saved, ...body };
        const kept = Object.entries({ ...saved.variables, ...body.variables }).filter(
          ([name]) => !unset.includes(name),
        );
        return {
          label,
          concurrency,
          ...checkLogin(saved.agent, { folder, variables: Object.fromEntries(kept) }),
        };
      });
      if (!isSameLogin(before, await findAccount(db, before.id))) await forgetUsage(db, before.id);
      return read(before.id);
    },
  );

  app.delete(
    "/v1/accounts/:id",
    { schema: { summary: "Remove an account that nothing uses", ...one } },
    async ({ params }) => {
      const account = await findAccount(db, params.id);
      await removeAccount(db, account.id);
      return presentAccount(account, []);
    },
  );

  app.get(
    "/v1/profiles",
    {
      config: { role: "admin" },
      schema: {
        summary: "Find agents' configuration folders that are not accounts yet",
        response: { 200: pageOf(profileSchema) },
      },
    },
    async () => {
      const [found, known] = await Promise.all([findProfiles(env.HOME ?? homedir()), listAccounts(db)]);
      return {
        items: found.filter(({ folder }) => !known.some((each) => each.folder === folder)),
        next: null,
      };
    },
  );

  app.get(
    "/v1/spend",
    {
      schema: { summary: "What agents reported, by account and by project", response: { 200: spendSchema } },
    },
    () => readSpend(db),
  );
}

function checkLogin(agent: StoredAccount["agent"], { folder, variables }: Login): Login {
  const folderVariable = folderVariables[agent];
  if (folder === null && Object.keys(variables).length === 0)
    throw new HttpProblem(400, "An account needs a folder or variables; got neither.");
  if (folder !== null && folderVariable === null)
    throw new HttpProblem(400, `An account for ${agent} has no folder. Name it in the agent's own variable.`);
  if (folderVariable !== null && folderVariable in variables)
    throw new HttpProblem(400, `${folderVariable} is set from the account's folder. Give it as the folder.`);
  const blank = Object.keys(variables).find((name) => variables[name]?.trim() === "");
  if (blank !== undefined) throw new HttpProblem(400, `variables.${blank} is blank. Give it a value.`);
  return { folder: folder && resolve(folder), variables };
}

function isSameLogin(one: Login & Pick<StoredAccount, "agent">, other: typeof one): boolean {
  return (
    one.agent === other.agent &&
    one.folder === other.folder &&
    isDeepStrictEqual(one.variables, other.variables)
  );
}
