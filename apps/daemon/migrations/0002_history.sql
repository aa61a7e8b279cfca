CREATE TABLE "shonin"."history_bundles" (
	"project" text NOT NULL,
	"bundle" text NOT NULL,
	"part" integer NOT NULL,
	"bytes" "bytea" NOT NULL,
	CONSTRAINT "history_bundles_project_bundle_part_pk" PRIMARY KEY("project","bundle","part")
);
--> statement-breakpoint
CREATE TABLE "shonin"."history_commits" (
	"project" text NOT NULL,
	"commit" text NOT NULL,
	"bundle" text,
	CONSTRAINT "history_commits_project_commit_pk" PRIMARY KEY("project","commit")
);
--> statement-breakpoint
ALTER TABLE "shonin"."history_bundles" ADD CONSTRAINT "history_bundles_project_projects_id_fk" FOREIGN KEY ("project") REFERENCES "shonin"."projects"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "shonin"."history_commits" ADD CONSTRAINT "history_commits_project_projects_id_fk" FOREIGN KEY ("project") REFERENCES "shonin"."projects"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "snapshots_by_commit" ON "shonin"."snapshots" USING btree ("commit");