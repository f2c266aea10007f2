package faults

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"skyhouse/tests/harness"
	"skyhouse/tests/sandbox"
	"skyhouse/tests/traffic"
)

const password = "hunter2-secret"

// An identity is a self-signed certificate for 127.0.0.1, and its files.
type identity struct {
	pair              tls.Certificate
	certFile, keyFile string
}

func newIdentity(t *testing.T) identity {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	harness.Must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(24 * time.Hour)}
	template.Subject.CommonName = harness.Name("identity")
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	harness.Must(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	harness.Must(t, err)
	certPEM, keyPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	harness.Must(t, err)
	return identity{pair, savedByNotepad(t, string(certPEM)), savedByNotepad(t, string(keyPEM))}
}

func savedByNotepad(t *testing.T, text string) string {
	return harness.WriteFile(t, "secret.txt", []byte("\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n")))
}

// serving is the server's side of TLS. With clients, it is mutual.
func (id identity) serving(clients ...identity) *tls.Config {
	config := &tls.Config{Certificates: []tls.Certificate{id.pair}, ClientCAs: x509.NewCertPool()}
	for _, client := range clients {
		config.ClientAuth = tls.RequireAndVerifyClientCert
		config.ClientCAs.AddCert(client.pair.Leaf)
	}
	return config
}

// runSecretly wants the exit code and texts from a drain that logs all it can, and no password in the output.
func (r *rig) runSecretly(flags []string, exit int, texts ...string) {
	r.Helper()
	result := r.command(append(flags, "--drain", "--log-level", "debug")...).Run(r).WantExit(r, exit, texts...)
	if strings.Contains(result.Output(), "hunter2") {
		r.Errorf("the output shows the password:\n%s", result.Output())
	}
}

func TestKafkaTLS(t *testing.T) {
	r := newRig(t, 1)
	server, client := newIdentity(t), newIdentity(t)
	oneWay, mutual := r.kafka.Proxy(t, server.serving()).Addr(), r.kafka.Proxy(t, server.serving(client)).Addr()
	r.send(10)
	r.runSecretly([]string{"--brokers", oneWay, "--kafka-tls"}, 1, "certificate signed by unknown authority")
	r.runSecretly([]string{"--brokers", mutual, "--kafka-ca-file", server.certFile}, 1, "--kafka-tls")
	r.runSecretly([]string{"--brokers", mutual, "--kafka-cert-file", client.certFile}, 1, "give both")
	r.runSecretly([]string{"--brokers", oneWay, "--kafka-ca-file", server.certFile}, 0)
	r.send(10)
	r.runSecretly([]string{"--brokers", mutual, "--kafka-ca-file", server.certFile, "--kafka-cert-file", client.certFile, "--kafka-key-file", client.keyFile}, 0)
	r.wantExact()
}

// It runs on kfake, whose users need no set-up.
func TestKafkaSASL(t *testing.T) {
	t.Parallel()
	mechanisms := []string{"plain", "scram-sha-256", "scram-sha-512"}
	options := []kfake.Opt{kfake.EnableSASL(), kfake.SeedTopics(1, "segments")}
	for _, mechanism := range mechanisms {
		options = append(options, kfake.Superuser(strings.ToUpper(mechanism), mechanism+"-user", password))
	}
	r := &rig{T: t, db: borrowDatabase(t), kafka: harness.NewFakeKafka(t, options...), topic: "segments", group: "skyhouse", totals: harness.NewTotals()}
	login := func(mechanism string, more ...string) []string {
		return append([]string{"--kafka-sasl", mechanism, "--kafka-user", mechanism + "-user"}, more...)
	}
	for _, mechanism := range mechanisms {
		segment := generate(1)[0]
		r.totals.Add(segment)
		r.kafka.ProduceRecords(t, []*kgo.Record{{Topic: r.topic, Value: traffic.Marshal(segment)}},
			kgo.SASL(plain.Auth{User: "plain-user", Pass: password}.AsMechanism()))
		r.runSecretly(login(mechanism, "--kafka-password-file", savedByNotepad(t, password+"\n")), 0)
	}
	r.wantExact()
	r.runSecretly(login("plain", "--kafka-password", password+"-wrong"), 1, "--kafka-sasl")
}

// documentedUsers defines users with the grants of the role that their names end in, if there is one.
func documentedUsers(t *testing.T, users ...string) string {
	var xml strings.Builder
	for _, user := range users {
		fmt.Fprintf(&xml, "<%s><password>%s</password><profile>default</profile><networks><ip>127.0.0.1</ip></networks>%s</%[1]s>",
			user, password, harness.RoleGrantsXML(t, strings.TrimPrefix(user, "skyhouse_"), "obs_dw"))
	}
	return "<users>" + xml.String() + "</users>"
}

func TestClickHouseLoginTLSAndLeastPrivilege(t *testing.T) {
	t.Parallel()
	server := harness.NewClickHouse(t, sandbox.ClickHouseOptions{UsersXML: documentedUsers(t, "skyhouse_loader", "skyhouse_monitor", "stranger")})
	db := server.Database("obs_dw")
	db.MustRun(t, "migrate", "up")
	r := newRigOn(t, db, harness.SharedKafka(t), 1)
	id, client := newIdentity(t), newIdentity(t)
	native, https := server.Proxy(t, id.serving(client)), server.HTTPSProxy(t, id.serving())
	login := []string{"--clickhouse-password-file", savedByNotepad(t, password+"\n"), "--clickhouse-ca-file", id.certFile}

	// An overlap, a rejected record, a replay and a retry between them take every query that a loader has.
	file := r.writeFile(100)
	r.leaveOverlap(r.startRivalLoad(file), r.startRivalLoad(file, "--batch-rows", "40"))
	harness.Run(t, slices.Concat([]string{"load", file, "--clickhouse", "https://skyhouse_loader@" + https.Addr()}, login)...).WantExit(t, 0)
	r.kafka.Produce(t, r.topic, []byte{0xff})
	r.leaveUnfinished(10)
	native.Trap(harness.InsertAnswer).Cut()
	r.runSecretly(slices.Concat(login, []string{
		"--clickhouse", "clickhouse://skyhouse_loader@" + native.Addr(), "--clickhouse-cert-file", client.certFile, "--clickhouse-key-file", client.keyFile,
	}), 0, "replaying", "step failed", "reason=undecodable")

	logs := r.kafka.NewTopic(t, 1)
	log := traffic.Logs(generate(1)...)[0]
	r.totals.AddLogs(log)
	r.kafka.Produce(t, logs, traffic.MarshalLog(log))
	r.send(10)
	r.runSecretly([]string{"--clickhouse", "https://skyhouse_loader:" + password + "@" + https.Addr(), "--clickhouse-ca-file", id.certFile, "--log-topic", logs}, 0)
	r.wantExact()

	for _, command := range []string{"check", "status"} {
		harness.Run(t, slices.Concat([]string{command, "--clickhouse", "https://skyhouse_monitor@" + https.Addr()}, login)...).WantExit(t, 0)
	}
	r.runSecretly(slices.Concat(login, []string{"--clickhouse", "https://stranger@" + https.Addr()}), 1, "lacks a grant")
	r.runSecretly([]string{"--clickhouse", "https://skyhouse_loader:" + password + "@" + https.Addr()}, 1, "unknown authority")
	r.runSecretly([]string{"--clickhouse", "http://skyhouse_loader:" + password + "-wrong@" + server.HTTPAddr()}, 1, "refused the login")
	r.runSecretly([]string{"--clickhouse", "http://skyhouse_loader:" + password + "/#@" + server.HTTPAddr()}, 1, "not a valid URL")
}
