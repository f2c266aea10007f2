ALTER TABLE alert_log
    ADD COLUMN IF NOT EXISTS callers Array(String) DEFAULT []
        COMMENT 'For a database, the services whose calls the alert was judged by. A team sees the alert if all are its own'
