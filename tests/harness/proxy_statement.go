package harness

import (
	"bytes"
	"io"
	"net"
	"testing"
)

// TrapStatement stops the first statement that has some text, on its way through a proxy. It gives the DSN of that proxy.
func (d *Database) TrapStatement(t testing.TB, text string) (trap *Trap, dsn string) {
	t.Helper()
	proxy := newProxy(t, d.Server.NativeAddr(), nil, func(p *Proxy, client, server net.Conn) {
		requests := func() {
			for buffer := make([]byte, 256<<10); ; {
				n, err := client.Read(buffer)
				if err != nil || bytes.Contains(buffer[:n], []byte(text)) && !p.passes(Step(text)) || !sent(server, buffer[:n]) {
					return
				}
			}
		}
		bothWays(requests, func() { _, _ = io.Copy(client, server) })
	})
	return proxy.Trap(Step(text)), "clickhouse://" + proxy.Addr() + "/" + d.Name
}
