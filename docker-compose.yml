# Airflow, PostgreSQL, HDFS, Hive and Kafka for one computer.
# See docs/how-to/run-local-services.md.
#
#   LOGPOND_PROJECT=./my-project docker compose up --build
#
# The containers share one network namespace. So every server has the same address, 127.0.0.1 and
# its port, from a container, from this computer and under `make services-up`, and one logpond.yml
# serves all three.
name: logpond

x-shared-network: &shared-network
  network_mode: service:network

x-hadoop: &hadoop
  <<: *shared-network
  image: apache/hadoop:3.4.1
  environment: &hadoop-environment
    # Published ports arrive on the container's own interface, not on its loopback.
    LOGPOND_BIND_HOST: 0.0.0.0
    LOGPOND_DATA_DIR: /data
  volumes:
    - ./services/conf/core-site.xml:/opt/hadoop/etc/hadoop/core-site.xml:ro
    - ./services/conf/hdfs-site.xml:/opt/hadoop/etc/hadoop/hdfs-site.xml:ro
    - hdfs:/data

x-patience: &patience
  interval: 5s
  timeout: 20s
  retries: 40

services:
  # Holds the namespace and its ports, so that any server can restart without cutting off the rest.
  network:
    image: postgres:17.6
    entrypoint: [sleep, infinity]
    init: true
    ports:
      - 127.0.0.1:8080:8080 # Airflow
      - 127.0.0.1:5432:5432 # PostgreSQL
      - 127.0.0.1:8020:8020 # NameNode
      - 127.0.0.1:9870:9870 # WebHDFS
      - 127.0.0.1:9864:9864 # DataNode, where WebHDFS redirects to
      - 127.0.0.1:9866:9866 # DataNode, for Hadoop's own clients such as Flume
      - 127.0.0.1:10000:10000 # HiveServer2
      - 127.0.0.1:9092:9092 # Kafka

  postgres:
    <<: *shared-network
    image: postgres:17.6
    environment:
      POSTGRES_USER: logpond
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-logpond}
    configs:
      - source: airflow-database
        target: /docker-entrypoint-initdb.d/airflow.sql
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *patience
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, logpond]

  namenode:
    <<: *hadoop
    command: [hdfs, namenode]
    environment:
      <<: *hadoop-environment
      # The image formats the NameNode when this folder is missing.
      ENSURE_NAMENODE_DIR: /data/name

  datanode:
    <<: *hadoop
    command: [hdfs, datanode]
    depends_on: [namenode]
    healthcheck:
      <<: *patience
      test: [CMD-SHELL, "hdfs dfsadmin -report -live | grep -q 'Live datanodes (1)'"]

  hdfs-folders:
    <<: *hadoop
    entrypoint: [bash, -ec]
    command:
      - |
        hdfs dfsadmin -safemode wait
        hdfs dfs -mkdir -p /tmp /user /flume /logpond
        hdfs dfs -chmod 1777 /tmp /user /flume /logpond
    depends_on:
      datanode: {condition: service_healthy}

  hive:
    <<: *shared-network
    image: apache/hive:4.0.1
    environment:
      SERVICE_NAME: hiveserver2
      HIVE_CUSTOM_CONF_DIR: /etc/logpond
      # Hive is HDFS's superuser, as it is under `make services-up`.
      HADOOP_USER_NAME: hadoop
      LOGPOND_BIND_HOST: 0.0.0.0
      # The folder that the image lets Hive write to. The tables themselves are on HDFS.
      LOGPOND_DATA_DIR: /opt/hive/data/warehouse
      # The image creates the metastore's tables with schematool.
      LOGPOND_CREATE_METASTORE: "false"
      # Hive has the same process id at every start, so an old pid file would say that it is up.
      HIVESERVER2_PID_DIR: /run/hive
    tmpfs:
      - /run/hive:mode=1777
    volumes:
      - ./services/conf/core-site.xml:/etc/logpond/core-site.xml:ro
      - ./services/conf/hdfs-site.xml:/etc/logpond/hdfs-site.xml:ro
      - ./services/conf/hive-site.xml:/etc/logpond/hive-site.xml:ro
      - ./services/conf/tez-site.xml:/etc/logpond/tez-site.xml:ro
      - hive:/opt/hive/data/warehouse
    depends_on:
      hdfs-folders: {condition: service_completed_successfully}
    healthcheck:
      <<: *patience
      test: [CMD, beeline, -u, "jdbc:hive2://127.0.0.1:10000", -e, show databases]

  kafka:
    <<: *shared-network
    image: apache/kafka:4.1.1
    entrypoint: [bash, -ec]
    command:
      - |
        /opt/kafka/bin/kafka-storage.sh format --ignore-formatted \
          --cluster-id bG9ncG9uZC1zZXJ2aWNlcw --config /etc/logpond/kafka.properties
        exec /opt/kafka/bin/kafka-server-start.sh /etc/logpond/kafka.properties
    environment:
      LOGPOND_BIND_HOST: 0.0.0.0
      LOGPOND_DATA_DIR: /var/lib/kafka/data
    volumes:
      - ./services/conf/kafka.properties:/etc/logpond/kafka.properties:ro
      - kafka:/var/lib/kafka/data

  airflow:
    <<: *shared-network
    build:
      context: .
      dockerfile: services/docker/airflow.Dockerfile
    command: [standalone]
    # Your own user id lets Airflow write to the project folder.
    user: ${AIRFLOW_UID:-50000}:0
    environment:
      AIRFLOW__CORE__EXECUTOR: LocalExecutor
      AIRFLOW__CORE__LOAD_EXAMPLES: "false"
      AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: >-
        postgresql+psycopg2://logpond:${POSTGRES_PASSWORD:-logpond}@127.0.0.1/airflow
      LOGPOND_PROJECT: /opt/project
      # For `catalog: ${LOGPOND_CATALOG}` in logpond.yml.
      LOGPOND_CATALOG: postgresql+psycopg://logpond:${POSTGRES_PASSWORD:-logpond}@127.0.0.1/logpond
    volumes:
      # Airflow's home holds the Fernet key, which opens the passwords in its database.
      - airflow:/opt/airflow
      - ./dags:/opt/airflow/dags:ro
      - ./plugins:/opt/airflow/plugins:ro
      - type: bind
        source: ${LOGPOND_PROJECT:-./demo-hive}
        target: /opt/project
        bind: {create_host_path: false}
    depends_on:
      postgres: {condition: service_healthy}
      hive: {condition: service_healthy}

configs:
  airflow-database:
    content: create database airflow;

volumes:
  airflow:
  hdfs:
  hive:
  kafka:
  postgres:
