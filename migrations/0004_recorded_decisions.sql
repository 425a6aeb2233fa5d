ALTER TABLE "calibrant"."agents" DROP COLUMN "gated_policies";--> statement-breakpoint
-- One person's "could not tell" no longer cancels another's verdict.
UPDATE "calibrant"."runs" SET correct = newest.correct, trusted = true, labelled_at = now(),
  revision = revision + 1, summary = null, summary_stamp = null
FROM (
  SELECT DISTINCT ON (agent, run) agent, run, (body->>'correct')::boolean AS correct FROM (
    SELECT DISTINCT ON (agent, run, body->>'by') * FROM "calibrant"."labels"
    WHERE body->>'source' = 'human' AND body->>'event' IS NULL
    ORDER BY agent, run, body->>'by', body->>'at' DESC, ordinal DESC
  ) AS last_words
  WHERE body->>'correct' IS NOT NULL ORDER BY agent, run, body->>'at' DESC, ordinal DESC
) AS newest
WHERE runs.agent = newest.agent AND runs.id = newest.run
  AND (runs.correct IS DISTINCT FROM newest.correct OR runs.trusted IS NOT TRUE);--> statement-breakpoint
-- Undoing an audit used to leave its run counted as audited.
UPDATE "calibrant"."runs" SET trusted = false WHERE trusted AND NOT EXISTS (
  SELECT FROM "calibrant"."labels" WHERE labels.agent = runs.agent AND labels.run = runs.id
    AND body->>'source' IN ('human', 'test', 'external') AND body->>'event' IS NULL AND body->>'correct' IS NOT NULL
);
