package io.sluice.sentinel;

import static io.sluice.sentinel.SentinelType.AUTHORITY;
import static io.sluice.sentinel.SentinelType.DEGRADE;
import static io.sluice.sentinel.SentinelType.FLOW;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.alibaba.csp.sentinel.slots.block.degrade.DegradeRule;
import com.alibaba.csp.sentinel.slots.block.degrade.DegradeRuleManager;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRule;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRuleUtil;
import com.alibaba.fastjson.JSON;
import io.sluice.InvalidRulesException;
import io.sluice.Rules;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandApiTest {
    private static final SentinelJson.Changes NO_CHANGES = new SentinelJson.Changes(Map.of(), Set.of());

    /** Parses {@code id.property=value} assignments that are separated by {@code " & "}. */
    private static Rules parseRules(String properties) {
        return RuleFileFixtures.readProperties(Arrays.stream(properties.split(" & ", -1))
                .map(property -> "sluice.rule." + property)
                .collect(joining("\n")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            FLOW; {resource:'POST:/a/{id}',count:5,burstCount:2}
            FLOW; {resource:'a,*',count:5,grade:0}
            FLOW; {resource:'a',count:0.3,controlBehavior:2}
            FLOW; {resource:'a',count:5000,controlBehavior:3,warmUpPeriodSec:4}
            FLOW; {resource:'a',count:1,limitApp:'other'},{resource:'a',count:2,limitApp:'x'}
            FLOW; {resource:'a',count:1,strategy:1,refResource:'GET:/b'},{resource:'a',count:1,strategy:2,refResource:'/b'}
            FLOW; {resource:'a\\\\..*|GET:/b/.*|/c.*',regex:true,count:1}
            FLOW; {resource:'.*',regex:true,count:1}
            FLOW; {resource:'a',count:3,clusterMode:true,clusterConfig:{thresholdType:1,windowIntervalMs:2000}}
            DEGRADE; {resource:'a',count:80,slowRatioThreshold:0.6,timeWindow:5},{resource:'a',grade:1,count:0,timeWindow:5}
            DEGRADE; {resource:'a',grade:2,count:3,timeWindow:5,minRequestAmount:2,statIntervalMs:1500}
            DEGRADE; {resource:'*',grade:2,count:3,timeWindow:5}
            DEGRADE; {resource:'*',grade:2,count:3,timeWindow:5},{resource:'GET:a{id}',count:80,timeWindow:5}
            DEGRADE; {resource:'.*',regex:true,grade:2,count:3,timeWindow:5},{resource:'a',count:80,timeWindow:5}
            FLOW; {resource:'GET:/a{id}',count:1.125,controlBehavior:2},{resource:'PUT:a',count:1}
            AUTHORITY; {resource:'a',limitApp:'x,y',strategy:1},{resource:'b',limitApp:'other'}
            SYSTEM; {qps:5,avgRt:20},{highestCpuUsage:0.7,highestSystemLoad:2.5,maxThread:0}
            """)
    void exportRules_translatedEntries_roundTrip(SentinelType type, String entries) {
        Rules rules = RuleFileFixtures.readJson("[" + entries + "]");

        String json = SentinelJson.exportRules(rules, type);

        assertThat(RuleFileFixtures.readJson(json)).isEqualTo(rules);
        assertThat(SentinelJson.computeChanges(rules, type, json)).isEqualTo(NO_CHANGES);
        assertThat(SentinelJson.computeChanges(rules, type, "[]").removedIds()).hasSameSizeAs(rules.getAll());
    }

    @Test
    void computeChanges_emptyData_throws() {
        assertThatThrownBy(() -> SentinelJson.computeChanges(parseRules("a.rate=1/s"), FLOW, " "))
                .hasMessageContaining("[] for none");
    }

    @Test
    void exportRules_output_isValidForSentinel() {
        Rules rules = parseRules("a.rate=7/s & a.warm-up=1min & a.scope=cluster & a.on-outage=split"
                + " & b.breaker.error-ratio=50% & c.breaker.error-count=3");

        assertThat(JSON.parseArray(SentinelJson.exportRules(rules, FLOW), FlowRule.class))
                .singleElement()
                .matches(FlowRuleUtil::isValidRule)
                .extracting(FlowRule::getResource, FlowRule::getCount, FlowRule::getWarmUpPeriodSec)
                .containsExactly("a", 7.0, 60);
        assertThat(JSON.parseArray(SentinelJson.exportRules(rules, DEGRADE), DegradeRule.class))
                .allMatch(DegradeRuleManager::isValidRule)
                .extracting(DegradeRule::getCount)
                .containsExactly(0.5, 2.0);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "a.rate=5/min",
                "a.rate=60/min",
                "a.rate=5/s, 9/d",
                "a.rate=5/s & a.per=ip",
                "a.rate=5/s & a.concurrency=2",
                "a.rate=5/s & a.mode=shadow",
                "a.rate=5/s & a.algorithm=fixed-window",
                "a.rate=5/s & a.max-wait=forever",
                "a.rate=5/s & a.resource=x*",
                "a.rate=5/s & a.scope=split",
                "a.concurrency=auto",
                "a.breaker.error-ratio=50% & a.breaker.probes=2",
                "a.breaker.error-ratio=50% & a.breaker.error-count=2",
                "a.breaker.error-count=2 & a.breaker.open-for=1500ms",
                "a.deny=ip is ::1",
                "a.deny=caller is 'x,y'",
                "a.refuse=100%"
            })
    void inexpressibleRule_anyType_isNeitherExportedNorChanged(String properties) {
        assertThat(SentinelType.values()).allSatisfy(type -> {
            assertThat(SentinelJson.exportRules(parseRules(properties), type)).isEqualTo("[]");
            assertThat(SentinelJson.computeChanges(parseRules(properties), type, "[]"))
                    .isEqualTo(NO_CHANGES);
        });
    }

    @Test
    void computeChanges_changedAndOmittedEntries_keepsIdAndRemovesOmitted() {
        Rules rules = parseRules("mine.resource=a & mine.rate=5/s & b.rate=1/s & c.rate=1/s & d.breaker.error-count=1");

        var changes = SentinelJson.computeChanges(rules, FLOW, "[{resource:'a',count:9},{resource:'c',count:1}]");

        assertThat(changes.updatedRules()).isEqualTo(Map.of("mine", Map.of("resource", "a", "rate", "9/s")));
        assertThat(changes.removedIds()).containsExactly("b");
    }

    @Test
    void identicalRules_differentIds_areBothExportedAndRemoved() {
        Rules rules = parseRules("a.rate=5/s & b.resource=a & b.rate=5/s");

        assertThat(SentinelJson.computeChanges(rules, FLOW, SentinelJson.exportRules(rules, FLOW)))
                .isEqualTo(NO_CHANGES);
        assertThat(SentinelJson.computeChanges(rules, FLOW, "[]").removedIds()).containsExactly("a", "b");
    }

    @Test
    void exportRules_aliasedResource_usesSentinelName() {
        Rules rules = RuleFileFixtures.readProperties("sluice.aliases=a=Stock.reserve\nsluice.rule.a.rate=5/s");

        assertThat(SentinelJson.exportRules(rules, FLOW)).contains("\"resource\":\"a\"");
        assertThat(SentinelJson.computeChanges(rules, FLOW, "{resource:'a',count:9}")
                        .updatedRules())
                .containsOnlyKeys("a");
    }

    @Test
    void computeChanges_idOfInexpressibleRule_isNotReused() {
        var changes = SentinelJson.computeChanges(parseRules("Flow_A.rate=5/min"), FLOW, "[{resource:'a',count:9}]");

        assertThat(changes.updatedRules()).containsOnlyKeys("flow-a-2");
    }

    @Test
    void computeChanges_entryOfOtherType_throws() {
        assertThatThrownBy(() ->
                        SentinelJson.computeChanges(parseRules("a.rate=1/s"), AUTHORITY, "[{resource:'a',count:9}]"))
                .isInstanceOf(InvalidRulesException.class)
                .hasMessageContaining("type is authority, but the entry has the fields of flow");
    }

    @Test
    void findByName_anyCase_returnsTypeOrNull() {
        assertThat(SentinelType.findByName("Flow")).isEqualTo(FLOW);
        assertThat(SentinelType.findByName("param")).isNull();
    }
}
