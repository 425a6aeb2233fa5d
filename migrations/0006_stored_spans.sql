ALTER TABLE "calibrant"."runs" ADD COLUMN "trace" json;--> statement-breakpoint
-- Earlier releases kept a tally of a run's spans among its fields. It becomes spans that come to the same run,
-- so that the rest of a trace still joins it.
UPDATE "calibrant"."runs" SET
  fields = (SELECT json_object_agg(key, value) FROM json_each(fields) WHERE key <> 'trace'),
  trace = (
    SELECT jsonb_strip_nulls(jsonb_build_object(
      'given', array(
        SELECT key FROM json_object_keys(fields) AS key WHERE key <> 'trace' AND ranks->key IS NULL
        UNION SELECT key FROM jsonb_each(run->'signals')
        WHERE value IS DISTINCT FROM ledger->'total'->(array_position('{inputTokens,outputTokens}', key) - 1)),
      'spans', array(
        SELECT jsonb_build_object('trace', id, 'id', 'earlier', 'start', began, 'end', began,
          'version', run->'version', 'environment', run->'environment')
        UNION ALL SELECT jsonb_build_object('trace', id, 'id', 'earlier goal',
          'start', abs((ranks#>>'{goal,1}')::numeric), 'end', abs(coalesce(ranks#>>'{goal,2}', ranks#>>'{goal,1}')::numeric),
          'exchange', jsonb_build_object('distance', ranks#>'{goal,0}', 'goal', run->'goal'))
        WHERE ranks ? 'goal'
        UNION ALL SELECT jsonb_build_object('trace', id, 'id', 'earlier result',
          'start', began, 'end', -(ranks#>>'{result,1}')::numeric,
          'exchange', jsonb_build_object('distance', ranks#>'{result,0}', 'result', coalesce(run->'result', '""')))
        WHERE ranks ? 'result'
        UNION ALL SELECT jsonb_build_object('trace', id, 'id', 'earlier outcome',
          'start', began, 'end', -(ranks#>>'{outcome,0}')::numeric,
          'exchange', jsonb_build_object('distance', ranks#>'{outcome,1}', 'crashed', run ? 'outcome'))
        WHERE ranks ? 'outcome'
        UNION ALL SELECT jsonb_build_object(
          'trace', traced.key, 'id', concat_ws(' ', traced.key, told.key), 'isModel', told.key = 'model',
          'start', 1000 * (told.value->>'start')::bigint, 'end', 1000 * (told.value->>'end')::bigint,
          'exchange', jsonb_build_object(
            'distance', told.value#>'{rank,0}', 'turns', told.value->'turns', 'result', told.value->'answer'))
        FROM jsonb_each(tally#>'{timeline,conversations}') AS traced, jsonb_each(traced.value) AS told
        -- The spans that were counted, the tokens of those whose parents are yet to come, and the rest of the tokens.
        UNION ALL SELECT jsonb_build_object(
          'trace', id, 'id', span, 'parent', parent, 'start', began, 'end', began,
          'isModel', tally->'calls' IS NOT NULL, 'tokens', tokens)
        FROM (
          SELECT key, NULL, '[0, 0]'::jsonb FROM jsonb_object_keys(ledger->'seen') AS key
          UNION ALL SELECT 'under ' || key, key, value FROM jsonb_each(ledger->'under')
          UNION ALL SELECT 'earlier tokens', NULL, jsonb_build_array(
            (ledger#>>'{total,0}')::numeric - coalesce(sum((value->>0)::numeric), 0),
            (ledger#>>'{total,1}')::numeric - coalesce(sum((value->>1)::numeric), 0))
          FROM jsonb_each(ledger->'under') HAVING ledger IS NOT NULL
        ) AS counted(span, parent, tokens)
        UNION ALL SELECT jsonb_build_object(
          'trace', id, 'id', event->'id', 'event', event->'id', 'parent', recent#>'{spans,0,parent}',
          'start', start, 'end', coalesce(recent->'end', start),
          'call', jsonb_build_object(
            'tool', lower(coalesce(event->>'tool', '')), 'callId', coalesce(recent->'callId', '""'),
            'library', coalesce(recent#>'{spans,0,source}', '""'), 'args', coalesce(recent->'args', '0'),
            'detail', (SELECT count(*) - 2 FROM jsonb_object_keys(event))))
        FROM "calibrant"."event_chunks" AS chunk, jsonb_array_elements(chunk.events::jsonb) AS event
        LEFT JOIN jsonb_array_elements(tally#>'{timeline,recent}') AS recent ON recent#>'{spans,0,id}' = event->'id',
        to_jsonb(coalesce(1000000 * extract(epoch FROM (event->>'at')::timestamptz), 0)::bigint) AS start
        WHERE chunk.agent = runs.agent AND chunk.run = runs.id AND tally#>ARRAY['timeline', 'seen', event->>'id'] IS NOT NULL)))
    FROM (SELECT fields::jsonb AS run) AS stored, LATERAL (SELECT run->'trace' AS tally) AS hidden, LATERAL (
      SELECT tally->'ranks' AS ranks, coalesce(tally->'calls', tally->'sums') AS ledger,
        coalesce(tally#>'{ranks,at,0}', '0') AS began
    ) AS parts)
WHERE fields->'trace' IS NOT NULL;
