-- Shipped rows are dated 1970, so that any row of yours replaces them.
CREATE TABLE IF NOT EXISTS setting_pipeline
(
    name        String
        COMMENT 'Name of the switch or number',
    value       UInt32
        COMMENT '1 or 0 for a switch',
    description String
        COMMENT 'What it does',
    updated_at  DateTime64(6) DEFAULT now64(6)
        COMMENT 'The latest row of a key counts'
)
ENGINE = ReplacingMergeTree(updated_at)
ORDER BY name
AS (
    SELECT name, value, description, toDateTime64(0, 6) AS updated_at
    FROM values(
        'name String, value UInt32, description String',
        ('group_endpoint_ids', 1, 'Count /orders/42 as /orders/{id} in the endpoint rollup'),
        ('root_edges_need_entry', 0, 'Only segments with an Entry span give an edge from 0'),
        ('publish_grace_seconds', 60, 'How long a minute stays open for late segments before it is published'),
        ('publish_resend_seconds', 120, 'How long a message may stay unconfirmed before it is sent again'),
        ('publish_minutes_per_run', 30, 'Most minutes that one run of the rollup publisher looks at')
    )
)
COMMENT 'Switches and numbers of the pipeline'
