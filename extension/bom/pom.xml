<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose managed versions would otherwise pass to every project that imports it. -->
  <groupId>io.sluice</groupId>
  <artifactId>sluice-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>

  <name>Sluice BOM</name>
  <description>One version for all of Sluice's jars</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.sluice</groupId>
        <artifactId>sluice-engine</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.sluice</groupId>
        <artifactId>sluice-sentinel</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.sluice</groupId>
        <artifactId>sluice-redis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.sluice</groupId>
        <artifactId>sluice-runtime</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.sluice</groupId>
        <artifactId>sluice-jaxrs</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.sluice</groupId>
        <artifactId>sluice-servlet</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.sluice</groupId>
        <artifactId>sluice-cdi</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.sluice</groupId>
        <artifactId>sluice-console</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <!-- Lets mvn spotless:apply run from the root directory. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.12.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
