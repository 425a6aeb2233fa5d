CREATE TABLE "calibrant"."alert_notices" (
	"id" text COLLATE "C" PRIMARY KEY NOT NULL,
	"agent" text COLLATE "C" NOT NULL,
	"body" json NOT NULL,
	"made_at" timestamp with time zone DEFAULT now() NOT NULL,
	"due_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "calibrant"."alerts" (
	"agent" text COLLATE "C" NOT NULL,
	"code" text NOT NULL,
	CONSTRAINT "alerts_agent_code_pk" PRIMARY KEY("agent","code")
);
