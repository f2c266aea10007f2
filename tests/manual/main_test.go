// Package manual tests the manual itself: its links, its tutorial and its reference of commands.
package manual

import (
	"testing"

	"skyhouse/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
