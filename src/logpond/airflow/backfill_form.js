// Airflow's backfill form shows the fields of the trigger form, and then sends none of them.
// This hides the daily DAG's there. If a later Airflow marks its form up otherwise, they show again.
const isBackfill = ':has(input[type="radio"][value="completed"])';
const isOurs = ":has(#element_from_date):has(#element_to_date):has(#element_accept)";
const fields = `[role="dialog"]${isBackfill} [data-scope="accordion"][data-part="item"]${isOurs}`;

globalThis.AirflowPlugin = () =>
  globalThis.React.createElement("style", null, `${fields} { display: none; }`);
