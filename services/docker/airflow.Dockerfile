FROM apache/airflow:3.3.2

# The HDFS provider compiles gssapi.
USER root
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev libkrb5-dev \
    && rm -rf /var/lib/apt/lists/*

USER airflow
COPY --chown=airflow:root . /opt/logpond
# Naming Airflow's version keeps pip from replacing the one in the image.
RUN pip install --no-cache-dir "apache-airflow==${AIRFLOW_VERSION}" \
    "/opt/logpond[hive,kafka,mysql,postgres,s3,sftp]"
