// DAG runs, asked for with the person's own login, so Airflow applies their rights and records who asked.
const POLL_MS = 2000, MOST_MISSED_POLLS = 30;

const hasEnded = (run) => ["success", "failed"].includes(run.state);
const dagIdOf = (dagUrl) => decodeURIComponent(dagUrl.split("/").at(-1));
const runUrl = (dagUrl, run) => `${dagUrl}/dagRuns/${encodeURIComponent(run.dag_run_id)}`;

// `refusals` has a sentence for each status whose meaning the caller knows.
async function askAirflow(url, refusals = {}, body = undefined) {
  try {
    return await (await request(url, body)).json();
  } catch (error) {
    // A token that Airflow no longer knows is a 403.
    if (error.status === 403 && /token/i.test(error.message)) error.status = 401;
    const sentences = { 401: "Your login has expired. Reload Airflow's page and sign in, then try again.", ...refusals };
    error.message = sentences[error.status] ?? (error.status ? `Airflow refused: ${error.message}` : error.message);
    throw error;
  }
}

async function startRun(dagUrl, conf) {
  const id = dagIdOf(dagUrl);
  const refusals = {
    403: `Airflow does not let you trigger the DAG ${id}. Ask an administrator for that right.`,
    404: `The DAG ${id} is not installed. Run "logpond install-dags" again, and wait until Airflow lists it.`,
  };
  // Someone may have the right to trigger a DAG and not to read it.
  const dag = await askAirflow(dagUrl, refusals).catch((error) => (error.status === 403 ? {} : Promise.reject(error)));
  if (dag.is_paused && !dag.is_stale) throw new Error(`The DAG ${id} is paused. Switch it on in Airflow, then try again.`);
  return askAirflow(`${dagUrl}/dagRuns`, refusals, { logical_date: null, conf });
}

// Gives the run once it has ended, and calls `meanwhile` with it until then.
async function followRun(dagUrl, run, meanwhile) {
  const refusals = {
    403: `The run of ${run.dag_id} has been started, but you may not read that DAG's runs, so it cannot be followed here.`,
    404: `The run ${run.dag_run_id} of ${run.dag_id} has been deleted.`,
  };
  for (let missed = 0; !hasEnded(run); ) {
    meanwhile(run);
    await new Promise((resume) => setTimeout(resume, POLL_MS));
    try {
      [run, missed] = [await askAirflow(runUrl(dagUrl, run), refusals), 0];
    } catch (error) {
      // A run outlasts a restart of the API server.
      if (error.status < 500 || ++missed > MOST_MISSED_POLLS) throw error;
    }
  }
  return run;
}
