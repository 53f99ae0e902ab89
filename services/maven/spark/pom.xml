<?xml version="1.0" encoding="UTF-8"?>
<!--
  Two jars that Spark ships without, at the version of the Hive inside it. Closing a session now and
  then loads Hive's functions, which need them, and the server would drop that connection.
  Nothing is built from this file.
-->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>logpond.services</groupId>
  <artifactId>spark</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.apache.hive</groupId>
      <artifactId>hive-llap-common</artifactId>
      <version>2.3.10</version>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.hive</groupId>
      <artifactId>hive-llap-client</artifactId>
      <version>2.3.10</version>
      <exclusions>
        <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
