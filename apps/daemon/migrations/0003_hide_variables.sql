-- Values of `env` that came through the API move out of events, and tasks stop holding copies of their project's.
-- Events are edited as text, so that all else in them stays as it was stored.
DO $$
DECLARE
  event record;
  given record;
  -- The events that quote what an agent or a command printed. Output is the rest.
  quoting text[] := ARRAY['parked', 'plan_proposed', 'tests_finished', 'baseline_finished', 'audited', 'proof_finished', 'recheck_finished'];
BEGIN
  -- A task that was given no variables of its own can only have copies, even where the project's have since changed.
  UPDATE shonin.tasks AS task
  SET environment = task.environment - ARRAY(
    SELECT key FROM jsonb_each(project.settings -> 'env')
    WHERE value = task.environment -> key OR NOT EXISTS (
      SELECT FROM shonin.events WHERE task_id = task.id AND seq = 1 AND "json" LIKE '%"env":"task"%'
    )
  )
  FROM shonin.projects AS project
  WHERE project.id = task.project AND project.settings ? 'env';

  CREATE TEMPORARY TABLE given_values (task_id text, value text);

  FOR event IN
    SELECT task_id, seq, "json" FROM shonin.events
    WHERE position IS NOT NULL AND "json" LIKE '%"env":{"%' ORDER BY task_id, seq
  LOOP
    DECLARE
      body json;
      env json;
    BEGIN
      body := event."json"::json;
      CONTINUE WHEN (body ->> 'type' = 'settings_changed' OR body -> 'sources' ->> 'env' = 'task') IS NOT TRUE;
      env := body -> 'settings' -> 'env';
      UPDATE shonin.tasks SET environment = environment || env::jsonb WHERE id = event.task_id;
      INSERT INTO given_values SELECT event.task_id, value FROM json_each_text(env);
      UPDATE shonin.events
      SET "json" = replace("json", '"env":' || env::text, '"env":{' || (
        SELECT string_agg(to_json(key)::text || ':"(hidden)"', ',') FROM json_each(env)
      ) || '}')
      WHERE task_id = event.task_id AND seq = event.seq;
    EXCEPTION WHEN invalid_text_representation THEN
      -- A damaged event must not keep the other tasks from opening.
      NULL;
    END;
  END LOOP;

  -- Where a step printed one. Only a value that looks generated, and is no id or command of the task, is safe to replace.
  FOR given IN
    SELECT DISTINCT task_id, substr(to_json(value)::text, 2, length(to_json(value)::text) - 2) AS spelling
    FROM given_values WHERE length(value) >= 12 AND value ~ '[A-Za-z]' AND value ~ '[0-9]'
  LOOP
    CONTINUE WHEN EXISTS (
      SELECT FROM shonin.events
      WHERE task_id = given.task_id AND position IS NOT NULL AND strpos("json", given.spelling) > 0
        AND substring("json" FROM '"type":"(\w+)"') <> ALL (quoting)
    );
    UPDATE shonin.events SET "json" = replace("json", given.spelling, '[redacted]')
    WHERE task_id = given.task_id AND strpos("json", given.spelling) > 0;
  END LOOP;

  DROP TABLE given_values;
END $$;
