CREATE TABLE "calibrant"."agents" (
	"name" text COLLATE "C" PRIMARY KEY NOT NULL,
	"settings" json DEFAULT '{}'::json NOT NULL,
	"lease_holder" text,
	"lease_until" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "calibrant"."event_chunks" (
	"agent" text COLLATE "C" NOT NULL,
	"run" text COLLATE "C" NOT NULL,
	"revision" bigint NOT NULL,
	"ids" text[] NOT NULL,
	"events" json NOT NULL,
	CONSTRAINT "event_chunks_agent_run_revision_pk" PRIMARY KEY("agent","run","revision")
);
--> statement-breakpoint
CREATE TABLE "calibrant"."keys" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"hash" text NOT NULL,
	"name" text,
	"scopes" json NOT NULL,
	"agent" text COLLATE "C",
	"created_at" timestamp with time zone NOT NULL,
	"revoked_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "calibrant"."labels" (
	"agent" text COLLATE "C" NOT NULL,
	"run" text COLLATE "C" NOT NULL,
	"ordinal" integer NOT NULL,
	"body" json NOT NULL,
	CONSTRAINT "labels_agent_run_ordinal_pk" PRIMARY KEY("agent","run","ordinal")
);
--> statement-breakpoint
CREATE TABLE "calibrant"."policies" (
	"agent" text COLLATE "C" NOT NULL,
	"number" integer NOT NULL,
	"version" text COLLATE "C",
	"fitted_at" timestamp with time zone NOT NULL,
	"body" json NOT NULL,
	"out_of_fold" json NOT NULL,
	CONSTRAINT "policies_agent_number_pk" PRIMARY KEY("agent","number")
);
--> statement-breakpoint
CREATE TABLE "calibrant"."runs" (
	"agent" text COLLATE "C" NOT NULL,
	"id" text COLLATE "C" NOT NULL,
	"fields" json,
	"at" timestamp with time zone NOT NULL,
	"task" text COLLATE "C",
	"attempt" bigint,
	"version" text COLLATE "C",
	"environment" text COLLATE "C" NOT NULL,
	"control" boolean NOT NULL,
	"event_count" integer NOT NULL,
	"event_bytes" integer NOT NULL,
	"top_event_id" bigint NOT NULL,
	"correct" boolean,
	"labelled_at" timestamp with time zone NOT NULL,
	"revision" bigint NOT NULL,
	"summary" json,
	"summary_stamp" text,
	CONSTRAINT "runs_agent_id_pk" PRIMARY KEY("agent","id")
);
--> statement-breakpoint
CREATE INDEX "runs_by_time" ON "calibrant"."runs" USING btree ("agent","at","id");--> statement-breakpoint
CREATE INDEX "runs_by_task" ON "calibrant"."runs" USING btree ("agent","task") WHERE task is not null;--> statement-breakpoint
CREATE INDEX "runs_unsummarised" ON "calibrant"."runs" USING btree ("agent","id") WHERE summary_stamp is null;--> statement-breakpoint
CREATE INDEX "runs_waiting" ON "calibrant"."runs" USING btree ("agent","id") WHERE fields is null;--> statement-breakpoint
-- Postgres compresses a row past 2 kB, which is about ten events or one summary, and costs more than the rest of the write.
ALTER TABLE "calibrant"."event_chunks" SET (toast_tuple_target = 8160);--> statement-breakpoint
ALTER TABLE "calibrant"."runs" SET (toast_tuple_target = 8160);
