package nodes

import (
	"context"
	"fmt"

	"skyhouse/loader/internal/admin/sqltext"
	"skyhouse/loader/internal/common/database"
)

// Discover is Resolve for the cluster that the configured database is spread over, if it is.
func Discover(ctx context.Context, config database.Config) (*Set, error) {
	options, err := config.Options()
	if err != nil {
		return nil, err
	}
	front := options.Auth.Database
	options.Auth.Database = "system" // The other may not exist.
	conn, err := database.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	var definition string
	err = conn.QueryRow(ctx, "SELECT any(create_table_query) FROM system.tables WHERE database = ? AND name = 'schema_migrations'", front).Scan(&definition)
	if err != nil {
		return nil, fmt.Errorf("read the tables of %s: %w", front, err)
	}
	return Resolve(ctx, config, sqltext.Of(definition).Cluster())
}
