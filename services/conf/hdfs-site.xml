<?xml version="1.0" encoding="UTF-8"?>
<!-- One NameNode and one DataNode, for tests and demos. -->
<configuration>
  <property>
    <name>dfs.namenode.name.dir</name>
    <value>${env.LOGPOND_DATA_DIR:-/tmp/logpond}/name</value>
  </property>
  <property>
    <name>dfs.datanode.data.dir</name>
    <value>${env.LOGPOND_DATA_DIR:-/tmp/logpond}/blocks</value>
  </property>
  <property><name>dfs.replication</name><value>1</value></property>
  <property><name>dfs.permissions.enabled</name><value>true</value></property>

  <!-- Hadoop would otherwise listen on every interface. -->
  <property>
    <name>dfs.namenode.rpc-bind-host</name>
    <value>${env.LOGPOND_BIND_HOST:-127.0.0.1}</value>
  </property>
  <property>
    <name>dfs.namenode.http-address</name>
    <value>${env.LOGPOND_BIND_HOST:-127.0.0.1}:9870</value>
  </property>
  <property>
    <name>dfs.datanode.address</name>
    <value>${env.LOGPOND_BIND_HOST:-127.0.0.1}:9866</value>
  </property>
  <property>
    <name>dfs.datanode.http.address</name>
    <value>${env.LOGPOND_BIND_HOST:-127.0.0.1}:9864</value>
  </property>
  <property>
    <name>dfs.datanode.ipc.address</name>
    <value>${env.LOGPOND_BIND_HOST:-127.0.0.1}:9867</value>
  </property>

  <!-- WebHDFS redirects reads and writes to this name. -->
  <property><name>dfs.datanode.hostname</name><value>127.0.0.1</value></property>
  <property>
    <name>dfs.namenode.datanode.registration.ip-hostname-check</name>
    <value>false</value>
  </property>

  <!-- Be writable as soon as the blocks are reported, not 30 seconds later. -->
  <property><name>dfs.namenode.safemode.extension</name><value>0</value></property>
  <property><name>dfs.heartbeat.interval</name><value>1s</value></property>

  <!-- Closing a file waits this long whenever it outruns the DataNode's report; 400 by default. -->
  <property>
    <name>dfs.client.block.write.locateFollowingBlock.initial.delay.ms</name>
    <value>5</value>
  </property>
  <property>
    <name>dfs.client.block.write.locateFollowingBlock.retries</name>
    <value>12</value>
  </property>

  <!-- There is no second DataNode to turn to. -->
  <property>
    <name>dfs.client.block.write.replace-datanode-on-failure.policy</name>
    <value>NEVER</value>
  </property>
  <property><name>dfs.namenode.redundancy.considerLoad</name><value>false</value></property>
</configuration>
