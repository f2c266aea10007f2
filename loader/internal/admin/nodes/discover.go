package nodes

import (
	"context"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"skyhouse/loader/internal/admin/catalog"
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
	cluster, err := ClusterOf(ctx, conn, front)
	if err != nil {
		return nil, err
	}
	return Resolve(ctx, config, cluster)
}

// ClusterOf returns the cluster that a database is spread over, or "".
func ClusterOf(ctx context.Context, conn driver.Conn, databaseName string) (string, error) {
	const marker = "schema_migrations"
	tables, err := catalog.Read(ctx, conn, databaseName, marker)
	return tables.Definitions()[marker].Cluster(), err
}
