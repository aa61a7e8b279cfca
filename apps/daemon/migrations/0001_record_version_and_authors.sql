ALTER TABLE "shonin"."tasks" ADD COLUMN "record_version" integer DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE "shonin"."tokens" ADD COLUMN "email" text;--> statement-breakpoint
ALTER TABLE "shonin"."tokens" ADD COLUMN "full_name" text;--> statement-breakpoint
CREATE INDEX "tasks_by_version" ON "shonin"."tasks" USING btree ("record_version");