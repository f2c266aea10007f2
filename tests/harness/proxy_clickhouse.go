package harness

import (
	"bytes"
	"crypto/rand"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"
)

// The native protocol has no frames, so the proxy knows a message by its text.
var (
	queryMark  = []byte("clickhouse-go")
	ledgerMark = []byte("INSERT INTO loader_attempts")
	gateMark   = []byte("loader_gate")
	tokenMark  = []byte("insert_deduplication_token")
	errorMark  = []byte("DB::Exception")
	dataMark   = []byte("kafka_topic")
	// pieceMark starts a data packet: its type, no table name, and the usual block info.
	pieceMark = []byte("\x02\x00\x01\x00\x02\xff\xff\xff\xff\x00")
)

// endOfStream is the last byte of the server's answer to a statement that succeeded.
const endOfStream = 5

// Proxy stands in front of the native port. With a TLS configuration it speaks TLS to clients.
func (c *ClickHouse) Proxy(t testing.TB, secure *tls.Config) *Proxy {
	t.Helper()
	var last atomic.Value
	return newProxy(t, c.NativeAddr(), secure, func(p *Proxy, client, server net.Conn) {
		relay := &nativeRelay{Proxy: p, client: client, server: server, last: &last}
		relay.awaited.Store(Step(""))
		bothWays(relay.requests, relay.answers)
	})
}

// HTTPSProxy stands in front of the HTTP port and speaks TLS to clients. It has no traps.
func (c *ClickHouse) HTTPSProxy(t testing.TB, secure *tls.Config) *Proxy {
	t.Helper()
	return newProxy(t, c.HTTPAddr(), secure, func(_ *Proxy, client, server net.Conn) {
		bothWays(func() { _, _ = io.Copy(server, client) }, func() { _, _ = io.Copy(client, server) })
	})
}

// RelayHTTP stands in front of the HTTP port, lets edit see and change each request, and gives its own host:port.
func (c *ClickHouse) RelayHTTP(t testing.TB, edit func(*http.Request)) string {
	relay := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "http", Host: c.HTTPAddr()})
			edit(r.Out)
		},
		Transport: &http.Transport{}, ErrorLog: log.New(io.Discard, "", 0),
	})
	t.Cleanup(relay.Close)
	return relay.Listener.Addr().String()
}

// SwitchOffDeduplication gives every later insert through a ClickHouse proxy a token of its own.
func (p *Proxy) SwitchOffDeduplication() { p.scrambles.Store(true) }

type nativeRelay struct {
	*Proxy
	client, server net.Conn
	// awaited is the Step of the answer to the latest request.
	awaited atomic.Value
	// last is the Step of the latest request on any connection, since a worker may use several in turn.
	last *atomic.Value
}

func (r *nativeRelay) requests() {
	var request, answer Step
	var requestBytes int
	for buffer := make([]byte, 256<<10); ; {
		n, err := r.client.Read(buffer)
		if err != nil {
			return
		}
		chunk := buffer[:n]
		requestBytes += n
		switch piece := bytes.Index(chunk, pieceMark); {
		case bytes.Contains(chunk, queryMark):
			request, answer = r.stepsOf(chunk)
			requestBytes = 0
			r.awaited.Store(answer)
			if request == InsertRequest && r.scrambles.Load() {
				_, setting, _ := bytes.Cut(chunk, tokenMark)
				copy(setting[2:], rand.Text()[:16]) // After its flags and its length.
			}
			if !r.passes(request) {
				return
			}
		case request == InsertRequest && bytes.Contains(chunk, dataMark):
			request = InsertData
			if !sent(r.server, chunk[:n/2]) || !r.passes(InsertData) {
				return
			}
			chunk = chunk[n/2:]
			r.awaited.Store(InsertAnswer)
		case request == InsertData && requestBytes > 2<<20 && piece >= 0:
			if !sent(r.server, chunk[:piece]) || !r.passes(InsertPiece) {
				return
			}
			chunk = chunk[piece:]
		}
		if !sent(r.server, chunk) {
			return
		}
	}
}

// stepsOf tells the writes to the ledger apart by what came before, which is sure only for one worker.
func (r *nativeRelay) stepsOf(query []byte) (request, answer Step) {
	switch last := r.last.Load(); {
	case bytes.Contains(query, tokenMark):
		request = InsertRequest
	case bytes.Contains(query, ledgerMark) && last == InsertRequest:
		request = DoneRequest
	case bytes.Contains(query, ledgerMark):
		request = OpenRequest
	case bytes.Contains(query, gateMark) && last == OpenRequest:
		answer = GateAnswer
	default:
		return "", ""
	}
	r.last.Store(request)
	return request, answer
}

// answers gathers an answer that a trap waits for, so that the server has finished when it springs. An error passes.
func (r *nativeRelay) answers() {
	var gathered []byte
	for buffer := make([]byte, 64<<10); ; {
		n, err := r.server.Read(buffer)
		if err != nil {
			return
		}
		gathered = append(gathered, buffer[:n]...)
		if step := r.awaited.Load().(Step); r.isArmed(step) && !bytes.Contains(gathered, errorMark) {
			if buffer[n-1] != endOfStream {
				continue
			}
			if !r.passes(step) {
				return
			}
		}
		if !sent(r.client, gathered) {
			return
		}
		gathered = gathered[:0]
	}
}
