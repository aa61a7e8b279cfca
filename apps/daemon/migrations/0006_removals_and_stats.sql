CREATE TABLE "shonin"."removals" (
	"project" text PRIMARY KEY NOT NULL,
	"mirror" text NOT NULL,
	"tasks" jsonb NOT NULL,
	"removed_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "shonin"."stats" (
	"project" text NOT NULL,
	"day" text NOT NULL,
	"tally" jsonb NOT NULL,
	CONSTRAINT "stats_project_day_pk" PRIMARY KEY("project","day")
);
--> statement-breakpoint
ALTER TABLE "shonin"."accounts" ADD COLUMN "created_by" text;--> statement-breakpoint
ALTER TABLE "shonin"."projects" ADD COLUMN "mirror" text;--> statement-breakpoint
ALTER TABLE "shonin"."tokens" ADD COLUMN "last_used_at" timestamp with time zone;