<?xml version="1.0" encoding="UTF-8"?>
<!-- Tez inside HiveServer2's JVM, with no YARN and no ports of its own. -->
<configuration>
  <property><name>tez.local.mode</name><value>true</value></property>
  <property><name>tez.local.mode.without.network</name><value>true</value></property>
  <property><name>tez.ignore.lib.uris</name><value>true</value></property>
  <property><name>tez.runtime.optimize.local.fetch</name><value>true</value></property>
  <property><name>tez.am.tez-ui.webservice.enable</name><value>false</value></property>
  <property><name>tez.dag.recovery.enabled</name><value>false</value></property>
  <property><name>tez.am.task.max.failed.attempts</name><value>1</value></property>

  <!-- Keep the session however long it is idle. -->
  <property><name>tez.session.am.dag.submit.timeout.secs</name><value>-1</value></property>

  <!-- On small data a job spends most of its time in these waits. -->
  <property><name>tez.dag.status.pollinterval-ms</name><value>10</value></property>
  <property><name>tez.task.am.heartbeat.interval-ms.max</name><value>10</value></property>
  <property><name>tez.task.get-task.sleep.interval-ms.max</name><value>10</value></property>

  <!-- Every task allocates these buffers anew. -->
  <property><name>tez.runtime.io.sort.mb</name><value>16</value></property>
  <property><name>tez.runtime.unordered.output.buffer.size-mb</name><value>8</value></property>

  <!-- Shared out among a task's many inputs, such small buffers would shrink to nothing. -->
  <property><name>tez.task.scale.memory.enabled</name><value>false</value></property>

  <!-- Tasks run one after another, so splitting small inputs only adds tasks. -->
  <property><name>tez.grouping.split-waves</name><value>1</value></property>
</configuration>
