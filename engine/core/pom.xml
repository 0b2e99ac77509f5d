<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.sluice</groupId>
    <artifactId>sluice-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>sluice-engine</artifactId>
  <name>Sluice engine</name>
  <description>Rules, limits and statistics, in plain Java</description>

  <dependencies>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.lincheck</groupId>
      <artifactId>lincheck</artifactId>
      <version>3.7</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
        <configuration>
          <!-- Lincheck is an agent, and rewrites classes too often for the optimizing compiler to help. -->
          <argLine>-XX:+EnableDynamicAgentLoading --sun-misc-unsafe-memory-access=allow --add-opens=java.base/java.util=ALL-UNNAMED -Xshare:off -XX:TieredStopAtLevel=1</argLine>
          <!-- -Dit.test usually names a test of a later module. -->
          <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
          <systemPropertyVariables>
            <!-- Lincheck logs a warning for every record and lambda that it instruments. -->
            <lincheck.logLevel>ERROR</lincheck.logLevel>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <!-- A cluster store's module runs these tests and models against its store. -->
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Mutation testing, which takes too long for CI. docs/contributing.md has the command. -->
    <profile>
      <id>mutation</id>
      <properties>
        <targetClasses>io.sluice.*</targetClasses>
        <targetTests>io.sluice.*</targetTests>
      </properties>
      <build>
        <defaultGoal>test-compile pitest:mutationCoverage</defaultGoal>
        <plugins>
          <plugin>
            <groupId>org.pitest</groupId>
            <artifactId>pitest-maven</artifactId>
            <version>1.30.2</version>
            <configuration>
              <!-- Their tests need a cluster store, and are in engine/redis. -->
              <excludedClasses>io.sluice.internal.cluster.*,io.sluice.spi.*</excludedClasses>
              <!-- These are slow, or run code that PIT has not mutated. -->
              <excludedTestClasses>*.ArchitectureTest,*.EngineManualTest,*.InterleavingIT,*.ManyThreadsTest</excludedTestClasses>
              <jvmArgs>
                <arg>-Xmx1g</arg>
                <arg>-XX:+UseSerialGC</arg>
                <arg>-XX:TieredStopAtLevel=1</arg>
                <arg>-Dsimulation.steps=20000</arg>
                <arg>-Djqwik.database=</arg>
                <arg>-Djqwik.reporting.onlyfailures=true</arg>
                <arg>-Djqwik.shrinking.default=OFF</arg>
              </jvmArgs>
              <outputFormats>HTML,XML</outputFormats>
              <parseSurefireConfig>false</parseSurefireConfig>
              <timeoutConstant>5000</timeoutConstant>
            </configuration>
            <dependencies>
              <dependency>
                <groupId>org.pitest</groupId>
                <artifactId>pitest-junit5-plugin</artifactId>
                <version>1.2.3</version>
              </dependency>
            </dependencies>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
