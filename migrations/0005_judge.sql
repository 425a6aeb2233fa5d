CREATE TABLE "calibrant"."judge_calls" (
	"day" date PRIMARY KEY NOT NULL,
	"calls" integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE "calibrant"."judgements" (
	"agent" text COLLATE "C" NOT NULL,
	"state" text COLLATE "C" NOT NULL,
	"run" text COLLATE "C" NOT NULL,
	"body" json,
	"tries" integer DEFAULT 0 NOT NULL,
	"claimed_until" timestamp with time zone NOT NULL,
	CONSTRAINT "judgements_agent_state_pk" PRIMARY KEY("agent","state")
);
--> statement-breakpoint
ALTER TABLE "calibrant"."runs" ADD COLUMN "judge_stamp" text;