-- Shipped rows are dated 1970, so that any row of yours replaces them.
CREATE TABLE IF NOT EXISTS setting_environments
(
    name       String
        COMMENT 'Prefix of a data centre that means an environment, in any letter case',
    enabled    Bool DEFAULT true
        COMMENT 'false takes the name off the list',
    lower_name String MATERIALIZED lowerUTF8(name)
        COMMENT 'Key of the dictionary',
    updated_at DateTime64(6) DEFAULT now64(6)
        COMMENT 'The latest row of a key counts'
)
ENGINE = ReplacingMergeTree(updated_at)
ORDER BY lower_name
AS (
    SELECT
        arrayJoin(['dev', 'test', 'sit', 'uat', 'pre', 'staging', 'gray', 'prod']) AS name,
        true AS enabled,
        toDateTime64(0, 6) AS updated_at
)
COMMENT 'Names of environments'
