//go:build browser

package browser

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
	"skyhouse/tests/traffic"
)

const (
	failedOrder = "036e73fd3134432395ce2a7025911562"
	hostileName = `<script>window.ran = true</script><img src=x onerror="window.ran = true">`
	readerXML   = `
<profiles><reading><readonly>2</readonly></reading></profiles>
<users><reader>
  <password>secret</password>
  <profile>reading</profile>
  <networks><ip>127.0.0.1</ip></networks>
  <grants><query>GRANT SELECT, dictGet ON *.*</query></grants>
</reader></users>`
)

// A tab is one page of a browser, driven as a person would.
type tab struct {
	*testing.T
	ctx context.Context
}

func newTab(t *testing.T) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium"), chromedp.NoSandbox, chromedp.WindowSize(1700, 1800),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", onlyLoopback), chromedp.WSURLReadTimeout(harness.Timeout))
	ctx, closeBrowser := chromedp.NewExecAllocator(t.Context(), options...)
	t.Cleanup(closeBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	harness.Must(t, chromedp.Do(ctx))
	return tab{t, ctx}
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	harness.Must(b, chromedp.Do(b.ctx, actions...))
}

// await waits until a script gives true.
func (b tab) await(script string) {
	b.Helper()
	harness.Eventually(b, func() error {
		if done, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](script)); err != nil || !done {
			text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
			return fmt.Errorf("%s is not true (%w) of the page:\n%.3000s", script, err, text)
		}
		return nil
	})
}

func (b tab) sees(texts ...string) {
	b.Helper()
	for _, text := range texts {
		b.await("document.body.innerText.includes(" + strconv.Quote(text) + ")")
	}
}

// click presses the last innermost element that has a text. Panels come after what they cover.
func (b tab) click(text string) {
	b.Helper()
	b.await(`(text => {
		const found = [...document.querySelectorAll("body *")].findLast(e => e.checkVisibility() && e.textContent.trim() === text);
		found?.dispatchEvent(new MouseEvent("click", {bubbles: true}));
		return !!found;
	})(` + strconv.Quote(text) + ")")
}

func (b tab) search(filter string) {
	b.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](`{
		const address = new URL(location);
		address.search = new URLSearchParams({source: "skyhouse-traces", isLive: false, from: Date.now() - 3600000, to: Date.now(),
			whereLanguage: "lucene", where: ` + strconv.Quote(filter) + `});
		document.body.remove();
		location = address;
	}`))
}

func loadIncident(t *testing.T, db *harness.Database) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(db.Text(t, "SELECT left(last_error_message, 500) FROM system.errors ORDER BY last_error_time DESC LIMIT 3"))
		}
	})
	segments, _ := traffic.Capture()
	segments = append(segments, traffic.New("hostile").Endpoint(hostileName).At(time.Now().Add(-time.Second)).Segment())
	kafka := harness.SharedKafka(t)
	segmentTopic, logTopic := kafka.NewTopic(t, 2), kafka.NewTopic(t, 2)
	kafka.ProduceSegments(t, segmentTopic, segments...)
	kafka.ProduceLogs(t, logTopic, traffic.Logs(segments...)...)
	db.Drain(t, kafka, segmentTopic, "--log-topic", logTopic)
}

func link(t *testing.T, db *harness.Database) string {
	return db.Scalar(t, "SELECT link FROM trace_ui_link(url = ?)", "http://"+db.Server.HTTPAddr())
}

// exploreIncident goes from the first page to a failed span's SQL and stack, and on to the map.
func (b tab) exploreIncident() {
	b.sees(hostileName)
	b.await("window.ran === undefined")

	b.search(`ServiceName:"pay::billing" StatusCode:"Error" SpanAttributes.db.type:"PostgreSQL" Duration:>=0 TraceId:` + failedOrder)
	b.sees("pg/query")
	b.click("pg/query")
	b.sees("POST:/api/orders", "/bank/ok/v1/charges", "POST:/charge failed after", "INSERT INTO payments", "payments_amount_check", "node_modules")
	if *update && b.Name() == "TestTraceScreens" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		harness.Must(b, err)
		harness.Must(b, os.WriteFile(filepath.Join(harness.Root(b), "docs", "waterfall.png"), picture, 0o644))
	}

	b.do(chromedp.Evaluate[chromedp.Void](`location = "/clickstack/service-map?samplingFactor=1"`))
	b.sees("shop::prod_dc2::order-service", "Database 127.0.0.1:21432", "Cache 127.0.0.1:21379")
}

func TestTraceScreens(t *testing.T) {
	db := harness.NewClickHouse(t, sandbox.ClickHouseOptions{Release: sandbox.Newest}).Migrated(t)
	loadIncident(t, db)
	b := newTab(t)
	b.do(chromedp.Navigate(link(t, db)))
	b.exploreIncident()
}

func TestTraceScreensOfAReaderOnACluster(t *testing.T) {
	db := harness.NewCluster(t, 2, sandbox.ClickHouseOptions{Release: sandbox.Newest, UsersXML: readerXML}).Migrated(t)
	loadIncident(t, db)
	b := newTab(t)
	b.do(chromedp.Navigate(link(t, db) + "#sign-in"))
	signIn := func(password string) {
		b.do(chromedp.SetValue(chromedp.CSS("[name=user]"), "reader"), chromedp.SetValue(chromedp.CSS("[name=password]"), password), chromedp.Click(chromedp.CSS("button")))
	}
	b.sees("Sign in to ClickHouse")
	signIn("wrong")
	b.sees("Authentication failed")
	signIn("secret")
	b.exploreIncident()
	b.await(`JSON.parse(sessionStorage.connections)[0].username === "reader"`)
}
