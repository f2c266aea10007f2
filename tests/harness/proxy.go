package harness

import (
	"crypto/tls"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A Step is a message in the life of a batch. Its request or answer can be stopped on the wire.
type Step string

// The steps, in their order. Those of the intent and the advance pass a Kafka proxy, the others a ClickHouse proxy.
const (
	IntentRequest  Step = "before the intent"
	IntentAnswer   Step = "after the intent"
	OpenRequest    Step = "before the ledger"
	GateAnswer     Step = "after the gate"
	InsertRequest  Step = "before the insert"
	InsertData     Step = "in mid-insert"
	InsertPiece    Step = "between two pieces" // Only in a batch above 2 MiB.
	InsertAnswer   Step = "after the insert"
	DoneRequest    Step = "before done"
	AdvanceRequest Step = "before advancing"
	AdvanceAnswer  Step = "after advancing"
)

// A Proxy passes connections on to a server, and forces faults with no help from the product.
//
//	trap := proxy.Trap(harness.InsertAnswer)
//	... produce ...
//	trap.Wait(t)
//	loader.Kill()
//	trap.Cut()
type Proxy struct {
	listener net.Listener
	traps    sync.Map
	closed   chan struct{}
	// scrambles makes every deduplication token unique.
	scrambles atomic.Bool
}

func newProxy(t testing.TB, server string, secure *tls.Config, relay func(p *Proxy, client, server net.Conn)) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", ReservePort(t)))
	Must(t, err)
	if secure != nil {
		listener = tls.NewListener(listener, secure)
	}
	p := &Proxy{listener: listener, closed: make(chan struct{})}
	t.Cleanup(func() {
		close(p.closed)
		_ = listener.Close()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer client.Close()
				if upstream, err := net.Dial("tcp", server); err == nil {
					defer upstream.Close()
					relay(p, client, upstream)
				}
			}()
		}
	}()
	return p
}

// Addr is the proxy's host:port.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// A Trap holds one message until Release or Cut.
type Trap struct {
	step    Step
	sprung  chan struct{}
	verdict chan bool
}

// Trap stops the next message of this step.
func (p *Proxy) Trap(step Step) *Trap {
	trap := &Trap{step: step, sprung: make(chan struct{}), verdict: make(chan bool, 1)}
	p.traps.Store(step, trap)
	return trap
}

// Sprung is closed once the trap holds its message.
func (trap *Trap) Sprung() <-chan struct{} { return trap.sprung }

// Wait waits until the trap holds its message.
func (trap *Trap) Wait(t testing.TB) {
	t.Helper()
	select {
	case <-trap.sprung:
	case <-time.After(Timeout):
		t.Fatalf("no loader came to the step %q in %s", trap.step, Timeout)
	}
}

// Release lets the message go on.
func (trap *Trap) Release() { trap.verdict <- true }

// Cut drops the message and closes its connection.
func (trap *Trap) Cut() { trap.verdict <- false }

func (p *Proxy) isArmed(step Step) bool {
	_, armed := p.traps.Load(step)
	return armed
}

// passes reports whether a message of this step may go on, once its trap has decided.
func (p *Proxy) passes(step Step) bool {
	found, armed := p.traps.LoadAndDelete(step)
	if !armed {
		return true
	}
	trap := found.(*Trap)
	close(trap.sprung)
	select {
	case released := <-trap.verdict:
		return released
	case <-p.closed:
		return false
	}
}

// bothWays runs the two directions of a connection until one ends.
func bothWays(requests, answers func()) {
	ended := make(chan struct{}, 2)
	for _, pump := range []func(){requests, answers} {
		go func() {
			pump()
			ended <- struct{}{}
		}()
	}
	<-ended
}

func sent(conn net.Conn, data []byte) bool {
	_, err := conn.Write(data)
	return err == nil
}
