-- ClickStack cannot detect views, and keeps its sources in the browser. Only a page from the same server can write them there.
-- The page holds no data: it takes the name of the database from its own address.
CREATE VIEW trace_ui_page
(
    page String COMMENT 'The HTML'
) AS
SELECT $html$<!doctype html>
<meta charset="utf-8">
<title>Skyhouse</title>
<form hidden>
  <p>Sign in to ClickHouse. The password stays in this tab.</p>
  <label>User <input name="user" autocomplete="username" required></label>
  <label>Password <input name="password" type="password" autocomplete="current-password"></label>
  <button>Open traces</button>
  <p><output></output></p>
</form>
<script>
const database = new URLSearchParams(location.search).get("database");
const source = (id, name, kind, tableName, more) => ({
  id, name, kind, connection: "local", from: {databaseName: database, tableName},
  serviceNameExpression: "ServiceName", traceIdExpression: "TraceId", spanIdExpression: "SpanId",
  resourceAttributesExpression: "ResourceAttributes", displayedTimestampValueExpression: "Timestamp", ...more,
});
const spans = {
  timestampValueExpression: "SegmentTime", orderByExpression: "SegmentTime DESC", logSourceId: "skyhouse-logs",
  defaultTableSelectExpression: "Timestamp, ServiceName, StatusCode, round(Duration / 1e6) AS ms, SpanName",
  durationExpression: "Duration", durationPrecision: 9, parentSpanIdExpression: "ParentSpanId",
  spanNameExpression: "SpanName", spanKindExpression: "SpanKind", implicitColumnExpression: "SpanName",
  statusCodeExpression: "StatusCode", statusMessageExpression: "StatusMessage",
  eventAttributesExpression: "SpanAttributes", spanEventsValueExpression: "Events",
};
// The map opens on the first source of traces.
const sources = [
  source("skyhouse-map", "Services and databases", "trace", "otel_service_map", spans),
  source("skyhouse-traces", "Traces", "trace", "otel_traces", spans),
  source("skyhouse-logs", "Logs", "log", "otel_logs", {
    timestampValueExpression: "Timestamp", traceSourceId: "skyhouse-traces",
    defaultTableSelectExpression: "Timestamp, ServiceName, SeverityText, Body",
    severityTextExpression: "SeverityText", bodyExpression: "Body", implicitColumnExpression: "Body", eventAttributesExpression: "LogAttributes",
  }),
];
async function signIn(username, password) {
  const answer = await fetch("/?database=" + encodeURIComponent(database), {
    method: "POST", body: "SELECT 1 FROM otel_traces LIMIT 0", credentials: "omit",
    headers: {Authorization: "Basic " + btoa(String.fromCharCode(...new TextEncoder().encode(username + ":" + password)))},
  });
  if (!answer.ok) return answer.text();
  if (!(await fetch("/clickstack", {credentials: "omit"})).ok) return "This release of ClickHouse has no ClickStack. Use HyperDX or Grafana.";
  const others = JSON.parse(localStorage.getItem("hdx-local-source") ?? "[]").filter(each => !each.id.startsWith("skyhouse-"));
  localStorage.setItem("hdx-local-source", JSON.stringify([...sources, ...others]));
  sessionStorage.setItem("connections", JSON.stringify([{id: "local", name: "Skyhouse", host: location.origin, username, password}]));
  location.replace("/clickstack/search?source=skyhouse-traces&isLive=false&from=" + (Date.now() - 3600000) + "&to=" + Date.now());
}

const form = document.forms[0];
form.onsubmit = async event => {
  event.preventDefault();
  form.querySelector("output").textContent = await signIn(form.user.value, form.password.value) ?? "";
};
if (location.hash === "#sign-in") form.hidden = false;
else signIn("default", "").then(refusal => { form.hidden = !refusal; });
</script>
$html$ AS page
COMMENT 'The page that trace_ui_link opens'
