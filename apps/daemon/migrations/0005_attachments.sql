CREATE TABLE "shonin"."attachments" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"type" text NOT NULL,
	"content" "bytea" NOT NULL,
	"is_used" boolean DEFAULT false NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE INDEX "tasks_not_merged" ON "shonin"."tasks" USING btree ("number") WHERE state = 'done' and record -> 'merge' ->> 'status' = 'refused';