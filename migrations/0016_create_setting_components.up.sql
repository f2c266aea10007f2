-- Shipped rows are dated 1970, so that any row of yours replaces them.
CREATE TABLE IF NOT EXISTS setting_components
(
    component_id Int32
        COMMENT 'The componentId of a span',
    name         String
        COMMENT 'Its name in the component-libraries.yml of SkyWalking',
    updated_at   DateTime64(6) DEFAULT now64(6)
        COMMENT 'The latest row of a key counts'
)
ENGINE = ReplacingMergeTree(updated_at)
ORDER BY component_id
AS (
    SELECT component_id, name, toDateTime64(0, 6) AS updated_at
    FROM values(
        'component_id Int32, name String',
        (0, 'Unknown'), (1, 'Tomcat'), (2, 'HttpClient'), (3, 'Dubbo'),
        (5, 'Mysql'), (7, 'Redis'), (9, 'MongoDB'), (11, 'Feign'),
        (12, 'OKHttp'), (13, 'SpringRestTemplate'), (14, 'SpringMVC'), (19, 'JettyServer'),
        (22, 'PostgreSQL'), (23, 'GRPC'), (30, 'Jedis'), (32, 'h2-jdbc-driver'),
        (33, 'mysql-connector-java'), (34, 'ojdbc'), (37, 'postgresql-jdbc-driver'), (38, 'rocketMQ-producer'),
        (39, 'rocketMQ-consumer'), (40, 'kafka-producer'), (41, 'kafka-consumer'), (42, 'mongodb-driver'),
        (47, 'Elasticsearch'), (49, 'http'), (52, 'rabbitmq-producer'), (53, 'rabbitmq-consumer'),
        (56, 'Redisson'), (57, 'Lettuce'), (60, 'ShardingSphere'), (61, 'spring-cloud-gateway'),
        (65, 'SpringAsync'), (66, 'JdkHttp'), (67, 'spring-webflux'), (77, 'rest-high-level-client'),
        (80, 'JdkThreading'), (84, 'Undertow'), (87, 'mariadb-jdbc'), (95, 'spring-kafka-consumer'),
        (96, 'SpringScheduled'), (97, 'quartz-scheduler'), (98, 'xxl-job'), (99, 'spring-webflux-webclient'),
        (104, 'mssql-jdbc-driver'), (109, 'MyBatis'), (115, 'AlibabaDruid'), (116, 'HikariCP'),
        (119, 'ClickHouse-jdbc-driver'), (3001, 'AspNetCore'), (4002, 'Express'), (5004, 'GoHttpServer'),
        (5005, 'GoHttpClient'), (5006, 'Gin'), (5012, 'GoMysql'), (6000, 'Nginx'),
        (6002, 'APISIX'), (7001, 'Flask'), (7003, 'PyMysql'), (7004, 'Django'),
        (8001, 'PHP'), (8003, 'PDO'), (9000, 'EnvoyProxy'), (10001, 'ajax'),
        (11000, 'Rust')
    )
)
COMMENT 'Names of component ids'
