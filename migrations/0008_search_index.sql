CREATE TABLE "calibrant"."search_index" (
	"agent" text COLLATE "C" NOT NULL,
	"run" text COLLATE "C" NOT NULL,
	"grams" smallint[] NOT NULL,
	CONSTRAINT "search_index_agent_run_pk" PRIMARY KEY("agent","run")
);
--> statement-breakpoint
CREATE INDEX "runs_by_gram" ON "calibrant"."search_index" USING gin ("grams");--> statement-breakpoint
-- A run enters the index when it is next summarised. Until then a search reads it whole.
UPDATE "calibrant"."runs" SET summary = null, summary_stamp = null WHERE summary_stamp IS NOT NULL;
