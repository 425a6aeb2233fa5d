ALTER TABLE "calibrant"."policies" ADD COLUMN "environments" json DEFAULT '["production"]'::json NOT NULL;--> statement-breakpoint
ALTER TABLE "calibrant"."runs" ADD COLUMN "policy" bigint;--> statement-breakpoint
ALTER TABLE "calibrant"."runs" ADD COLUMN "trusted" boolean;--> statement-breakpoint
ALTER TABLE "calibrant"."runs" ADD COLUMN "judged" boolean;--> statement-breakpoint
UPDATE "calibrant"."runs" SET "policy" = ("fields"->>'policy')::numeric
WHERE strpos("fields"::text, '"policy"') > 0;--> statement-breakpoint
-- Of each source, only its last word on the run counts.
UPDATE "calibrant"."runs" SET "trusted" = "sources"."trusted", "judged" = "sources"."judged"
FROM (
	SELECT "agent", "run",
		bool_or("source" NOT IN ('judge', 'self') AND "correct" IS NOT NULL) AS "trusted",
		bool_or("correct") FILTER (WHERE "source" = 'judge') AS "judged"
	FROM (
		SELECT DISTINCT ON (1, 2, 3) "agent", "run", "body"->>'source' AS "source", ("body"->>'correct')::boolean AS "correct"
		FROM "calibrant"."labels" WHERE "body"->>'event' IS NULL
		ORDER BY 1, 2, 3, ("body"->>'at') COLLATE "C" DESC, "ordinal" DESC
	) AS "last_words"
	GROUP BY "agent", "run"
) AS "sources"
WHERE "runs"."agent" = "sources"."agent" AND "runs"."id" = "sources"."run";--> statement-breakpoint
-- Stored policies get the fields that they lack, so that no reader need know an older shape. Their models
-- rest on an earlier scorer and are never used again, so the ids of the runs that those learned from go.
UPDATE "calibrant"."policies" SET "out_of_fold" = '[]', "body" = (
	jsonb_build_object('environments', '["production"]'::jsonb, 'recommended', CASE
		WHEN "body"#>>'{gates,recovery,probability,status}' IN ('certified', 'inherited') THEN 'probability'
		WHEN "body"#>>'{gates,recovery,evidence,status}' IN ('certified', 'inherited') THEN 'evidence'
		WHEN "body"#>>'{gates,recovery,reported,status}' IN ('certified', 'inherited') THEN 'reported'
		ELSE 'evidence' END)
	|| "body"::jsonb
	|| jsonb_build_object(
		'settings', '{"wrongAnswerCost": null, "handOverCost": null, "recoveryCost": null, "recoveryYield": null,
			"gatesByIntent": false, "environment": null, "redact": []}'::jsonb || ("body"->'settings')::jsonb,
		'lineage', jsonb_build_object('gatedPolicies', CASE WHEN "body"#>>'{lineage,gatedFrom}' IS NULL THEN '[]'::jsonb
			ELSE jsonb_build_array(jsonb_build_array(("body"#>>'{lineage,gatedFrom}')::integer, "number")) END)
			|| ("body"->'lineage')::jsonb)
)::json;
