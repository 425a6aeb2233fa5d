ALTER TABLE "calibrant"."agents" ADD COLUMN "gated_policies" json DEFAULT '[]'::json NOT NULL;--> statement-breakpoint
ALTER TABLE "calibrant"."policies" ADD COLUMN "newest_run_at" timestamp with time zone;--> statement-breakpoint
-- Only the first policy with gates was recorded, so every later one may have had them. So may all, under a default stop.
UPDATE "calibrant"."agents" SET "gated_policies" = json_build_array(json_build_array("first", "last"))
FROM (
	SELECT "name" AS "agent", coalesce(max("number"), 0) AS "last",
		CASE WHEN bool_or(("settings"->>'defaultStop')::float8 > 0 OR ("body"->'settings'->>'defaultStop')::float8 > 0) THEN 0
			ELSE min(("body"->'lineage'->>'gatedFrom')::integer) END AS "first"
	FROM "calibrant"."agents" LEFT JOIN "calibrant"."policies" ON "agent" = "name"
	GROUP BY "name"
) AS "served"
WHERE "name" = "served"."agent" AND "first" IS NOT NULL;--> statement-breakpoint
UPDATE "calibrant"."policies" SET "newest_run_at" = "releases"."at"
FROM (
	SELECT "agent", "version", max("at") AS "at" FROM "calibrant"."runs"
	WHERE "correct" IS NOT NULL AND "fields" IS NOT NULL AND "environment" <> 'test'
	GROUP BY "agent", "version"
) AS "releases"
WHERE "policies"."agent" = "releases"."agent" AND coalesce("policies"."version", '') = coalesce("releases"."version", '');
