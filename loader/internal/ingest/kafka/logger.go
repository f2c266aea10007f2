package kafka

import (
	"log/slog"

	"github.com/twmb/franz-go/pkg/kgo"
)

// clientLogger shows franz-go's warnings at debug level. What stops loading is logged by the step that it stops.
type clientLogger struct{}

func (clientLogger) Level() kgo.LogLevel { return kgo.LogLevelWarn }

func (clientLogger) Log(_ kgo.LogLevel, message string, attributes ...any) {
	slog.Debug("kafka client: "+message, attributes...)
}
