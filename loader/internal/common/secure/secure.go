// Package secure reads the secrets and certificates for Kafka and ClickHouse.
package secure

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"strings"
)

// Secret returns the content of file without its line ending, or value if no file is named.
func Secret(value, file string) (string, error) {
	if file == "" {
		return value, nil
	}
	content, err := readText(file)
	if err != nil {
		return "", fmt.Errorf("read password: %w", err)
	}
	return strings.TrimRight(string(content), "\r\n"), nil
}

// readText drops the byte order mark that some editors write.
func readText(file string) ([]byte, error) {
	content, err := os.ReadFile(file)
	return bytes.TrimPrefix(content, []byte("\uFEFF")), err
}

// TLS holds the flags of one TLS client.
type TLS struct {
	Enabled  bool   `name:"tls" help:"Use TLS. The three files below imply it."`
	CAFile   string `name:"ca-file" placeholder:"FILE" help:"PEM certificates to trust instead of the system's."`
	CertFile string `name:"cert-file" placeholder:"FILE" help:"PEM client certificate, for mutual TLS."`
	KeyFile  string `name:"key-file" placeholder:"FILE" help:"PEM key of the client certificate."`
}

// Wanted reports whether any of the flags is set.
func (t TLS) Wanted() bool { return t != TLS{} }

// Config reads the files.
func (t TLS) Config() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if t.CAFile != "" {
		pem, err := readText(t.CAFile)
		if err != nil {
			return nil, fmt.Errorf("read CA certificates: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate", t.CAFile)
		}
	}
	if t.CertFile != "" || t.KeyFile != "" {
		certificate, certificateErr := readText(t.CertFile)
		key, keyErr := readText(t.KeyFile)
		pair, err := tls.X509KeyPair(certificate, key)
		if err = cmp.Or(certificateErr, keyErr, err); err != nil {
			return nil, fmt.Errorf("read the client certificate and key (give both): %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
