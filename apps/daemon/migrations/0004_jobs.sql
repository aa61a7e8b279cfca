ALTER TABLE "shonin"."baselines" DISABLE ROW LEVEL SECURITY;--> statement-breakpoint
DROP TABLE "shonin"."baselines" CASCADE;--> statement-breakpoint
DROP INDEX "shonin"."tasks_due";--> statement-breakpoint
DROP INDEX "shonin"."tasks_queued";--> statement-breakpoint
DROP INDEX "shonin"."tasks_leased";--> statement-breakpoint
ALTER TABLE "shonin"."tasks" DROP COLUMN "lease_token";--> statement-breakpoint
ALTER TABLE "shonin"."tasks" DROP COLUMN "worker";--> statement-breakpoint
ALTER TABLE "shonin"."tasks" DROP COLUMN "payer";--> statement-breakpoint
ALTER TABLE "shonin"."tasks" DROP COLUMN "queued_at";--> statement-breakpoint
ALTER TABLE "shonin"."tasks" DROP COLUMN "not_before";--> statement-breakpoint
ALTER TABLE "shonin"."tasks" DROP COLUMN "due_at";--> statement-breakpoint
CREATE TABLE "shonin"."jobs" (
	"id" text PRIMARY KEY NOT NULL,
	"task_id" text NOT NULL,
	"project" text NOT NULL,
	"kind" text NOT NULL,
	"ticket" integer NOT NULL,
	"commit" text NOT NULL,
	"input_key" text,
	"payer" text,
	"affinity" text,
	"delay" text,
	"not_before" timestamp with time zone,
	"queued_at" timestamp with time zone NOT NULL,
	"is_called_off" boolean DEFAULT false NOT NULL,
	"lease" text,
	"worker" text,
	"losses" integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE TABLE "shonin"."results" (
	"input_key" text PRIMARY KEY NOT NULL,
	"value" jsonb NOT NULL,
	"shared_until" timestamp with time zone NOT NULL
);
--> statement-breakpoint
ALTER TABLE "shonin"."jobs" ADD CONSTRAINT "jobs_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "shonin"."tasks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "jobs_by_task" ON "shonin"."jobs" USING btree ("task_id");--> statement-breakpoint
CREATE INDEX "jobs_leased" ON "shonin"."jobs" USING btree ("worker") WHERE lease is not null;