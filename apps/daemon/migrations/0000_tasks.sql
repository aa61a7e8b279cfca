CREATE SCHEMA "shonin";
--> statement-breakpoint
CREATE TABLE "shonin"."account_usage" (
	"key" text PRIMARY KEY NOT NULL,
	"limited_until" timestamp with time zone,
	"limited_at" timestamp with time zone,
	"windows" jsonb NOT NULL
);
--> statement-breakpoint
CREATE TABLE "shonin"."accounts" (
	"id" text PRIMARY KEY NOT NULL,
	"label" text NOT NULL,
	"agent" text NOT NULL,
	"folder" text,
	"variables" jsonb NOT NULL,
	"concurrency" integer NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"removed_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "shonin"."artifacts" (
	"task_id" text NOT NULL,
	"id" text NOT NULL,
	"bytes" "bytea" NOT NULL,
	CONSTRAINT "artifacts_task_id_id_pk" PRIMARY KEY("task_id","id")
);
--> statement-breakpoint
CREATE TABLE "shonin"."baselines" (
	"key" text PRIMARY KEY NOT NULL,
	"worker" text,
	"claimed_at" timestamp with time zone DEFAULT now() NOT NULL,
	"result" jsonb
);
--> statement-breakpoint
CREATE TABLE "shonin"."counters" (
	"name" text PRIMARY KEY NOT NULL,
	"value" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "shonin"."events" (
	"task_id" text NOT NULL,
	"seq" integer NOT NULL,
	"position" bigint,
	"json" text NOT NULL,
	CONSTRAINT "events_task_id_seq_pk" PRIMARY KEY("task_id","seq")
);
--> statement-breakpoint
CREATE TABLE "shonin"."outbox" (
	"id" text PRIMARY KEY NOT NULL,
	"webhook" text NOT NULL,
	"message" jsonb NOT NULL,
	"tries" integer DEFAULT 0 NOT NULL,
	"due_at" timestamp with time zone DEFAULT now() NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "shonin"."projects" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"repo" text NOT NULL,
	"settings" jsonb NOT NULL,
	"served_at" timestamp with time zone,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "shonin"."sessions" (
	"hash" text PRIMARY KEY NOT NULL,
	"token_id" text NOT NULL,
	"kind" text NOT NULL,
	"expires_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "shonin"."snapshots" (
	"task_id" text NOT NULL,
	"commit" text NOT NULL,
	"part" integer NOT NULL,
	"bytes" "bytea" NOT NULL,
	"saved_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "snapshots_task_id_commit_part_pk" PRIMARY KEY("task_id","commit","part")
);
--> statement-breakpoint
CREATE TABLE "shonin"."spend" (
	"task_id" text NOT NULL,
	"account" text NOT NULL,
	"project" text NOT NULL,
	"cost_usd" double precision,
	"equivalent_usd" double precision,
	CONSTRAINT "spend_task_id_account_pk" PRIMARY KEY("task_id","account")
);
--> statement-breakpoint
CREATE TABLE "shonin"."tasks" (
	"id" text PRIMARY KEY NOT NULL,
	"number" bigint GENERATED ALWAYS AS IDENTITY (sequence name "shonin"."tasks_number_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"project" text NOT NULL,
	"record" jsonb NOT NULL,
	"state" text NOT NULL,
	"lease_token" integer,
	"worker" text,
	"waits_for" text,
	"payer" text,
	"queued_at" timestamp with time zone,
	"not_before" timestamp with time zone,
	"due_at" timestamp with time zone,
	"last_seq" integer NOT NULL,
	"pruned_seq" integer DEFAULT 0 NOT NULL,
	"environment" jsonb NOT NULL,
	"idempotency_key" text,
	"request_hash" text,
	CONSTRAINT "tasks_idempotency_key_unique" UNIQUE("idempotency_key")
);
--> statement-breakpoint
CREATE TABLE "shonin"."tokens" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"role" text NOT NULL,
	"hash" text NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	"created_by" text,
	"expires_at" timestamp with time zone,
	"revoked_at" timestamp with time zone,
	"revoked_by" text,
	CONSTRAINT "tokens_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE TABLE "shonin"."webhooks" (
	"id" text PRIMARY KEY NOT NULL,
	"url" text NOT NULL,
	"format" text NOT NULL,
	"project" text,
	"secret" text NOT NULL,
	"last_delivery" jsonb,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "shonin"."workers" (
	"id" text PRIMARY KEY NOT NULL,
	"state" text NOT NULL,
	"facts" jsonb NOT NULL,
	"seen_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
ALTER TABLE "shonin"."artifacts" ADD CONSTRAINT "artifacts_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "shonin"."tasks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "shonin"."events" ADD CONSTRAINT "events_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "shonin"."tasks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "shonin"."outbox" ADD CONSTRAINT "outbox_webhook_webhooks_id_fk" FOREIGN KEY ("webhook") REFERENCES "shonin"."webhooks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "shonin"."sessions" ADD CONSTRAINT "sessions_token_id_tokens_id_fk" FOREIGN KEY ("token_id") REFERENCES "shonin"."tokens"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "shonin"."snapshots" ADD CONSTRAINT "snapshots_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "shonin"."tasks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "shonin"."spend" ADD CONSTRAINT "spend_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "shonin"."tasks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "shonin"."tasks" ADD CONSTRAINT "tasks_project_projects_id_fk" FOREIGN KEY ("project") REFERENCES "shonin"."projects"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "shonin"."webhooks" ADD CONSTRAINT "webhooks_project_projects_id_fk" FOREIGN KEY ("project") REFERENCES "shonin"."projects"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "events_by_position" ON "shonin"."events" USING btree ("position") WHERE position is not null;--> statement-breakpoint
CREATE INDEX "outbox_due" ON "shonin"."outbox" USING btree ("webhook","due_at");--> statement-breakpoint
CREATE UNIQUE INDEX "tasks_by_number" ON "shonin"."tasks" USING btree ("number");--> statement-breakpoint
CREATE INDEX "tasks_by_state" ON "shonin"."tasks" USING btree ("state","number");--> statement-breakpoint
CREATE INDEX "tasks_by_project" ON "shonin"."tasks" USING btree ("project","number");--> statement-breakpoint
CREATE INDEX "tasks_due" ON "shonin"."tasks" USING btree ("due_at") WHERE due_at is not null;--> statement-breakpoint
CREATE INDEX "tasks_queued" ON "shonin"."tasks" USING btree ("queued_at") WHERE queued_at is not null;--> statement-breakpoint
CREATE INDEX "tasks_chained" ON "shonin"."tasks" USING btree ("waits_for") WHERE waits_for is not null;--> statement-breakpoint
CREATE INDEX "tasks_leased" ON "shonin"."tasks" USING btree ("id") WHERE lease_token is not null;