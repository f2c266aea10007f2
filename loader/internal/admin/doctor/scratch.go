package doctor

import (
	"context"
	"fmt"
	"time"

	"skyhouse/loader/internal/admin/nodes"
	"skyhouse/loader/internal/admin/scratch"
	"skyhouse/loader/internal/admin/sqlfiles"
	"skyhouse/loader/internal/admin/sqltext"
)

// tryInScratch runs the trials that write, in one scratch database that every node has.
func (e *exam) tryInScratch(ctx context.Context) {
	var stages []*scratch.Database
	for _, node := range e.nodes.All {
		var stage *scratch.Database
		var err error
		if len(stages) == 0 {
			stage, err = scratch.New(ctx, node, 10*time.Minute)
		} else {
			stage, err = stages[0].Twin(ctx, node)
		}
		if err != nil {
			e.say(Unsafe, "replay", "not tried: "+err.Error(), "run doctor as the user who runs migrate up")
			return
		}
		defer stage.Drop(ctx)
		stages = append(stages, stage)
	}
	e.tryReplay(ctx, stages)
	for i, node := range e.nodes.All {
		e.tryDictionary(ctx, node, stages[i])
		e.tryCollection(ctx, node, stages[i])
	}
}

func (e *exam) tryDictionary(ctx context.Context, node *nodes.Node, stage *scratch.Database) {
	err := stage.Create(ctx, sqltext.Of("CREATE TABLE settings (name String, value UInt8) ENGINE = MergeTree ORDER BY name"))
	if err == nil {
		err = stage.Create(ctx, sqltext.Of("CREATE DICTIONARY lookup (name String, value UInt8) PRIMARY KEY name "+
			"SOURCE(CLICKHOUSE(TABLE 'settings')) LAYOUT(COMPLEX_KEY_HASHED()) LIFETIME(0)"))
	}
	if err == nil {
		err = stage.Conn.Exec(ctx, "SYSTEM RELOAD DICTIONARY lookup")
	}
	if subject := e.on(node, "dictionaries"); err != nil {
		e.say(Unsafe, subject, "one cannot read a table of its own server: "+err.Error(),
			fmt.Sprintf("CREATE NAMED COLLECTION %s AS user = 'USER', password = 'PASSWORD', with a login that works from localhost", sqlfiles.LoginCollection))
	} else {
		e.say(Good, subject, "they can log in to their own server", "")
	}
}

// tryCollection makes a Kafka table that no view reads, so it joins no group. Loading is safe without one.
func (e *exam) tryCollection(ctx context.Context, node *nodes.Node, stage *scratch.Database) {
	err := stage.Conn.Exec(ctx, fmt.Sprintf("CREATE TABLE outbound (message String) ENGINE = Kafka(%s, kafka_topic_list = '%s', kafka_group_name = '%[2]s', kafka_format = 'RawBLOB')",
		sqlfiles.KafkaCollection, stage.Name))
	if subject := e.on(node, "named collection"); err != nil {
		e.say(Warning, subject, "nothing can be published to Kafka: "+err.Error(),
			fmt.Sprintf("CREATE NAMED COLLECTION %s AS kafka_broker_list = 'HOST:9092'", sqlfiles.KafkaCollection))
	} else {
		e.say(Good, subject, "Kafka tables can use "+sqlfiles.KafkaCollection, "")
	}
}
