package io.sluice.sentinel;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.InvalidRulesException;
import io.sluice.Permit;
import io.sluice.Rejection;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.rule.Rule;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TranslationTest {
    private static List<String> translateToText(String json) {
        Rules rules = RuleFileFixtures.readJson(json);
        return rules.getAll().stream()
                .map(rule -> rules.keysOf(rule.id()).entrySet().stream()
                        .filter(property -> !property.toString().equals("resource=a"))
                        .map(Object::toString)
                        .collect(joining(" ")))
                .toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            count:20; rate=20/s
            count:2.9; rate=2/s
            count:1.7976931348623157E308; rate=1000000000000000/s
            count:5,grade:0,controlBehavior:2; concurrency=5
            count:5,burstCount:3; rate=5/s burst=8
            count:0,burstCount:3; rate=0/s
            count:9,controlBehavior:1; rate=9/s warm-up=10s
            count:0.2,controlBehavior:2; rate=0.2/s algorithm=leaky-bucket max-wait=500ms
            count:100,controlBehavior:3,warmUpPeriodSec:5,maxQueueingTimeMs:900; rate=100/s algorithm=leaky-bucket warm-up=5s max-wait=900ms max-waiting=90
            count:1,limitApp:'a*'; rate=1/s when=caller is 'a*'
            count:1,limitApp:'other'; rate=1/s per=caller when=caller is *
            count:1,strategy:1,refResource:'PUT:/b'; rate=1/s yield-to=PUT /b
            count:1,strategy:1,refResource:'a'; rate=1/s
            count:1,strategy:2,refResource:'/b'; rate=1/s when=via is /b|* /b
            count:1,clusterMode:true,clusterConfig:{thresholdType:1}; rate=1/s scope=cluster on-outage=split
            count:3,clusterMode:true,clusterConfig:{thresholdType:1,windowIntervalMs:2000,fallbackToLocalWhenFail:false}; rate=6/2s scope=cluster on-outage=admit
            count:1,clusterMode:true,clusterConfig:{flowId:7}; rate=1/s
            count:1,clusterMode:false,clusterConfig:{thresholdType:1}; rate=1/s
            count:20,passCount:0,timeWindow:9; breaker.slow-ratio=100% breaker.slow-after=20ms breaker.window=1s breaker.min-calls=5 breaker.open-for=9s
            count:0.5,grade:1,timeWindow:9,statIntervalMs:1500; breaker.error-ratio=50.0001% breaker.window=1500ms breaker.min-calls=5 breaker.open-for=9s
            count:3,grade:2,timeWindow:9,minRequestAmount:1; breaker.error-count=4 breaker.window=1s breaker.min-calls=1 breaker.open-for=9s
            limitApp:'x, default'; allow=caller is x|default
            limitApp:'x|y',strategy:1; deny=caller is 'x|y'
            count:5,paramIdx:1,durationInSec:60,burstCount:2; rate=5/60s burst=7 per=arg:1 when=arg:1 is *
            count:5,paramIdx:0,grade:0; concurrency=5 per=arg:0 when=arg:0 is *
            count:5,paramIdx:0,controlBehavior:2; rate=5/s algorithm=leaky-bucket per=arg:0 when=arg:0 is *
            count:5,paramIdx:0,clusterMode:true,clusterConfig:{thresholdType:1}; rate=5/s per=arg:0 when=arg:0 is * scope=cluster on-outage=admit
            count:5,interval:3,resourceMode:0; rate=5/3s
            count:5,interval:2,intervalUnit:1,burst:1; rate=5/120s burst=6
            count:5,paramItem:{}; rate=5/s per=ip when=ip is *
            count:5,paramItem:{parseStrategy:1,pattern:'a.example'}; rate=5/s per=header:Host when=header:Host is a.example
            count:5,paramItem:{parseStrategy:2,fieldName:'UA',pattern:'bot',matchStrategy:3}; rate=5/s per=header:UA when=header:UA is *bot*
            count:5,paramItem:{parseStrategy:4,fieldName:'c',pattern:'^v\\\\..*|w$',matchStrategy:2}; rate=5/s per=cookie:c when=cookie:c is v.*|w
            count:5,paramItem:{parseStrategy:3,fieldName:'a+b',pattern:'x, #y',matchStrategy:3}; rate=5/s per=query:'a+b' when=query:'a+b' is ''*'x, #y'*
            count:1,limitApp:'!x'; rate=1/s when=caller is '!x'
            qps:9,maxThread:-1,avgRt:50,highestCpuUsage:0.7,highestSystemLoad:3.5; resource=/** rate=9/s max-cpu=70% max-load=3.5 max-latency=50ms
            """)
    void translate_singleEntry_producesExpectedProperties(String fields, String expectedProperties) {
        assertThat(translateToText("{resource:'a'," + fields + "}")).containsExactly(expectedProperties);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            POST:/orders; false; POST /orders; GET /orders
            GET:/o/{id: [0-9]{1,3}}; false; GET /o/{id}; GET /o
            GET:/orders{id}; false; GET /orders/{id}; GET /orders
            GET:/orders{id: .+}; false; GET /orders/{key}; PUT /orders/{id}
            GET:orders/{id}; false; GET /orders/{id}; GET /orders/{id}/items
            GET:orders{id}/items; false; GET /orders/{id}/items; GET /or/ders/{id}/items
            GET:/users/{id}orders; false; GET /users/{id}/orders; GET /users/orders
            GET:orderssearch; false; GET /orders/search; GET /orders
            GET:/v{version}/a; false; GET /v{version}/a; GET /a
            GET:/orders//{id}/; false; GET /orders/{id}; GET /orders
            GET:; false; GET /; GET /a
            GET:orders; false; GET:orders; orders
            GET:orders/.*; true; GET /orders/{id}; PUT /orders/{id}
            /a #b; false; /a #b; GET /a
            /hello; false; PUT /hello; PUT /hello/a
            /a/*; false; /a/*; GET /a/b
            report-*; false; report-*; report-daily
            a.B:c(int,long); false; a.B:c(int,long); long)
            GET:http://a.example; false; GET:http://a.example; GET http://a.example
            订单; false; 订单; 订
            report-.*; true; report-daily; reports
            GET:/a/.*; true; GET /a/b/c; PUT /a/b
            /a.*; true; GET /ab/c; GET /b
            """)
    void translate_resourceName_isLiteralUnlessEndpointOrRegex(
            String name, boolean regex, String matchingResource, String otherResource) {
        Rule rule = RuleFileFixtures.readJson("{resource:'%s',regex:%b,count:1}".formatted(name, regex))
                .getAll()
                .getFirst();

        assertThat(rule.matchesResource(matchingResource)).isTrue();
        assertThat(rule.matchesResource(otherResource)).isFalse();
    }

    @Test
    void translate_limitAppOther_excludesCallersNamedOnSameResource() {
        assertThat(translateToText("""
                        [{resource:'a',limitApp:'other',count:1},
                         {resource:'a',limitApp:'x',count:2},
                         {resource:'b',limitApp:'y',count:3}]""")).contains("rate=1/s per=caller when=caller is * unless=caller is x");
    }

    @Test
    void translate_paramFlowItems_producesRulePerValue() {
        assertThat(translateToText("""
                        {resource:'a',paramIdx:0,count:1,paramFlowItemList:[
                          {object:'02',classType:'int',count:7}, {object:'3',classType:'java.lang.Double',count:0}]}"""))
                .containsExactly(
                        "rate=1/s per=arg:0 when=arg:0 is * unless=arg:0 is 2|3.0",
                        "rate=7/s when=arg:0 is 2",
                        "rate=0/s when=arg:0 is 3.0");
    }

    @Test
    void translate_defaultDegradeRule_givesBreakerToEachResourceWithoutOwnRule() {
        Rules fileRules = RuleFileFixtures.readJsonWithoutCluster("""
                [{resource:'*',grade:2,count:0,minRequestAmount:1,timeWindow:9},
                 {resource:'own',grade:2,count:9,timeWindow:9},
                 {resource:'aliased',grade:2,count:9,timeWindow:9},
                 {resource:'GET:own{id}',grade:2,count:9,timeWindow:9},
                 {resource:'/path',grade:2,count:9,timeWindow:9},
                 {resource:'job-.*',regex:true,grade:2,count:9,timeWindow:9}]""");
        var properties = new HashMap<>(fileRules.toMap());
        properties.put("sluice.aliases", "aliased=Stock.reserve");
        List<String> resources = List.of("a", "GET /b", "own", "Stock.reserve", "GET /own/{id}", "PUT /path", "job-1");

        try (Sluice sluice =
                Sluice.builder().rules(Rules.parse(properties)).ticker(() -> 0).build()) {
            resources.forEach(resource -> ((Permit) sluice.guard(resource).tryEnter()).failure(new Exception()));

            assertThat(resources)
                    .filteredOn(resource -> sluice.guard(resource).tryEnter() instanceof Rejection)
                    .containsExactly("a", "GET /b");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            GET:orders/{id}; 'GET:orders/{id}'=stock
            GET:/orders{id}; GET /orders{id}=stock
            """)
    void translate_joinedPathWithAlias_appliesToTarget(String resource, String aliases) {
        var properties = new HashMap<>(RuleFileFixtures.readJsonWithoutCluster("{resource:'" + resource + "',count:5}")
                .toMap());
        properties.put("sluice.aliases", aliases);

        assertThat(Rules.parse(properties).getAll()).singleElement().matches(rule -> rule.matchesResource("stock"));
    }

    @Test
    void translate_apiGroup_sharesOneLimitAmongItsPaths() {
        var properties =
                new HashMap<>(RuleFileFixtures.readJsonWithoutCluster("""
                        [{apiName:'shop',predicateItems:[{pattern:'/cart'},{pattern:'/orders/{id}/**',matchStrategy:1},
                          {pattern:'/stock.*',matchStrategy:2}]}]""").toMap());
        assertThat(properties)
                .isEqualTo(Map.of("sluice.resource-groups", "shop=/cart, shop=/orders/*/**, shop=/stock*/**"));
        properties.putAll(RuleFileFixtures.readJsonWithoutCluster("{resource:'shop',resourceMode:1,count:2}")
                .toMap());

        try (Sluice sluice =
                Sluice.builder().rules(Rules.parse(properties)).ticker(() -> 0).build()) {
            assertThat(List.of("GET /cart", "GET /orders", "PUT /orders/{no}/items", "GET /cart/a", "GET /stocks/a"))
                    .filteredOn(resource -> sluice.guard(resource).tryEnter() instanceof Rejection)
                    .containsExactly("GET /stocks/a");
        }
    }

    @Test
    void translate_systemRuleWithoutThresholds_producesNoRule() {
        assertThat(translateToText("{qps:-1,avgRt:-1}")).isEmpty();
    }

    @Test
    void ruleId_reorderedEntriesAndChangedLimit_isStable() {
        String[] entries = {"{resource:'a/b',count:1}", "{resource:'a-b',count:1}", "{resource:'订单',count:1}"};
        Rules before = RuleFileFixtures.readJson("[" + String.join(",", entries) + "]");
        Rules after = RuleFileFixtures.readJson(
                ("[" + entries[2] + "," + entries[1] + "," + entries[0] + "]").replace('1', '2'));

        assertThat(after.getAll())
                .hasSize(3)
                .allSatisfy(rule ->
                        assertThat(before.findRule(rule.id()).resources()).isEqualTo(rule.resources()));
    }

    @Test
    void ruleId_sameResource_mergesDuplicatesAndNumbersOthers() {
        assertThat(RuleFileFixtures.readJson("[{resource:'a',count:1},{resource:'a',count:1.0},{resource:'a',count:2}]")
                        .getAll())
                .extracting(Rule::id)
                .containsExactly("flow-a", "flow-a-2");
    }

    @Test
    void translate_ambiguousEntryInGatewayFile_isGatewayRule() {
        assertThat(RuleFileFixtures.readJson("[{resource:'a',count:1},{resource:'b',count:1,burst:1}]")
                        .getAll())
                .extracting(Rule::id)
                .containsExactly("gateway-a", "gateway-b");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            cuont:1; count is missing
            count:-1; count is -1
            count:'many'; count "many" is not a number
            count:NaN; count "NaN" is not a number
            count:1e999999999; is not a number
            count:[1]; count is a list
            count:1,grade:2; grade is 2
            count:1,controlBehavior:4; controlBehavior is 4
            count:1,strategy:1; refResource is missing
            count:1,strategy:1,refResource:'b',controlBehavior:2; controlBehavior selects pacing
            count:1,strategy:2,refResource:'sentinel_web_servlet_context'; refResource
            count:1,limitApp:'x,y'; limitApp "x,y" is a list
            count:1,clusterMode:'maybe'; clusterMode
            count:1,minRequestAmount:1; timeWindow is missing
            count:50,grade:1,timeWindow:1; count is 50
            limitApp:'x',strategy:2; strategy is 2
            count:1,paramIdx:-1; paramIdx counts from the end
            count:1,paramIdx:0,paramFlowItemList:[{object:'x',classType:'int',count:1}]; paramFlowItemList
            count:1,paramIdx:0,paramFlowItemList:[{object:'x',count:1},{object:'x',count:2}]; two counts
            count:1,paramItem:{parseStrategy:2}; fieldName is missing
            count:1,paramItem:{pattern:'[0-9]+',matchStrategy:2}; pattern "[0-9]+"
            highestCpuUsage:80; highestCpuUsage is above 1
            avgRt:0; avgRt is 0
            limitApp:'default'; limitApp is default
            limitApp:'default',strategy:1; limitApp is default
            count:1,limitApp:'Default'; write it in lower case
            count:5,grade:1,interval:3; interval is the only gateway field
            count:1,qps:5; qps marks the kind system, which has no field count
            qps:5; qps marks the kind system, which has no field resource
            count:1,controlBehavior:0,timeWindow:5; timeWindow marks the kind degrade, which has no field controlBehavior
            count:1,limitApp:'x',burst:5; burst marks the kind gateway, which has no field limitApp
            count:1,refResource:'b',paramIdx:0; paramIdx marks the kind param, which has no field refResource
            limitApp:'x',controlBehavior:0; marks the kind authority, which has no field controlBehavior
            apiName:'a'; predicateItems has no pattern
            apiName:'a',predicateItems:[{pattern:'/a/**'}]; set it to 1
            apiName:'a',predicateItems:[{pattern:'/a',matchStrategy:1}]; has no wildcard
            apiName:'a',predicateItems:[{pattern:'/a?',matchStrategy:1}]; use only * and **
            apiName:'a',predicateItems:[{pattern:'a'}]; is not a path
            """)
    void translate_untranslatableEntry_reportsFileRuleAndField(String fields, String expectedMessage) {
        assertThatThrownBy(
                        () -> RuleFileFixtures.readJson("[{resource:'good',count:1},\n{resource:'a'," + fields + "}]"))
                .isInstanceOf(InvalidRulesException.class)
                .hasMessageContainingAll("1 validation error", "rules.json:2", "rule 2 on \"a\"", expectedMessage);
    }

    @Test
    void translate_secondAuthorityRuleOnResource_throws() {
        assertThatThrownBy(() -> RuleFileFixtures.readJson(
                        "[{resource:'a',limitApp:'x'},{resource:'a',limitApp:'y',strategy:1}]"))
                .hasMessageContainingAll("rule 2", "rule 1", "merge them");
    }
}
