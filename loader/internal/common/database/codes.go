package database

import (
	"errors"

	"github.com/ClickHouse/clickhouse-go/v2"
)

// Codes of ClickHouse's exceptions.
const (
	UnknownFunction            = 46
	UnknownIdentifier          = 47
	UnknownTable               = 60
	SyntaxError                = 62
	UnknownDatabase            = 81
	RequiredPassword           = 194
	SettingConstraintViolation = 452
	AccessDenied               = 497
	AuthenticationFailed       = 516
)

// Code returns the code of the exception that the server answered with, or 0 if err is none.
func Code(err error) int32 {
	if exception, ok := errors.AsType[*clickhouse.Exception](err); ok {
		return exception.Code
	}
	return 0
}
