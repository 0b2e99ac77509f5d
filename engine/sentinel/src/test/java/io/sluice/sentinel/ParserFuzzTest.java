package io.sluice.sentinel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.sluice.InvalidRulesException;
import io.sluice.Permit;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.internal.parse.ConfigKey;
import io.sluice.internal.parse.RuleFiles;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every file yields either validation errors, or rules that can evaluate a call and survive a round trip. A normal build
 * replays the seed inputs; docs/contributing.md has the command that runs the fuzzer.
 */
class ParserFuzzTest {
    private static final int VARIANTS_PER_SEED = 4;
    private static final String PUNCTUATION = "'\"*|,/{}[]:.\\ %-09e\n";

    private static final List<String> JSON_SEEDS = List.of(
            "{resource:'POST:/a/{id:x}',count:5,burstCount:2,limitApp:'other'},{resource:'a',count:1,limitApp:'x'}",
            "{resource:'a\\\\..*|/b/.*',regex:true,count:2.5,controlBehavior:3,maxQueueingTimeMs:900,warmUpPeriodSec:3}",
            "{resource:'a',count:1,strategy:1,refResource:'b'},{resource:'a',count:1,strategy:2,refResource:'/b'}",
            "{resource:'a',count:1,grade:0,clusterMode:true,clusterConfig:{thresholdType:1,windowIntervalMs:2000}}",
            "{resource:'a',grade:1,count:0.5,timeWindow:5,statIntervalMs:1500},{resource:'a',count:9,timeWindow:1}",
            "{rule:{resource:'a',limitApp:'x,y',strategy:1}}",
            "{resource:'a',paramIdx:0,count:1,durationInSec:2,paramFlowItemList:[{object:'2',classType:'int',count:3}]}",
            "{resource:'a',count:1,intervalSec:2,paramItem:{parseStrategy:2,fieldName:'h',pattern:'b',matchStrategy:3}}",
            "{apiName:'g',predicateItems:[{pattern:'/a/**',matchStrategy:1}]},{resource:'g',count:1,resourceMode:1}",
            "{resource:'*',count:9,timeWindow:1},{resource:'GET:a{id}',count:9,timeWindow:1}",
            "{qps:5,avgRt:20,highestCpuUsage:0.7,highestSystemLoad:2.5,maxThread:-1}");

    private static final List<String> PROPERTY_SEEDS = List.of(
            "resource=get|PUT /a/**/{id: x}.*, 'a''b', r-*, /b/",
            "rate=0.5/PT1.5S, 7/10min",
            "when[0]=ip is 10.0.0.0/8|[::ffff:1.2.3.4]|fe80::%a/10|10.*",
            "deny=header:A is *a*b|'c,d', arg:0.id is '' \\\n|x",
            "unless=caller is a*|*b|*c*|d*e|*0123456789*|f*g*h|i*|j*|k*\nsluice.rule.r.ignore-case=true",
            "deny=query:'a+b' is '.'*' #'*|a\\\\,b|\\\\${c}|'!d'\nsluice.console.role=\"a #b\"",
            "rate=\"1_000 per 1h30m, 5r/m, 1.1250k/day\" # peak",
            "resource=GET:a{id}, g, 'b'*', c'\nsluice.resource-groups=g=/a/**, g=/{x}\\\\,{y}",
            "per=cookie:a, bean:b, query:c",
            "when=via is a|b\nsluice.aliases=a=/b/*, 'r'=GET /c, b=d");

    static Stream<byte[]> generateInputs() {
        var random = new Random(1);
        return Stream.of(
                        JSON_SEEDS.stream().map(entries -> "[" + entries + "]"),
                        PROPERTY_SEEDS.stream()
                                .map(property -> "sluice.rule.r.concurrency=1\nsluice.rule.r." + property),
                        Arrays.stream(ConfigKey.values())
                                .map(property -> "sluice.rule.r.rate=1/s\n" + property.getFullName("r") + "="
                                        + property.getExample()))
                .flatMap(files -> files)
                .flatMap(file ->
                        Stream.iterate(file, text -> mutateText(file, random)).limit(VARIANTS_PER_SEED))
                .map(text -> text.getBytes(UTF_8));
    }

    private static String mutateText(String text, Random random) {
        int index = text.length() / 2 + random.nextInt(text.length() / 2);
        return text.substring(0, index)
                + PUNCTUATION.charAt(random.nextInt(PUNCTUATION.length()))
                + text.substring(index + random.nextInt(2));
    }

    @MethodSource("generateInputs")
    @FuzzTest(maxDuration = "90s")
    void read_anyFile_reportsErrorsOrRoundTrips(byte[] file) {
        if (file == null) {
            return;
        }
        String fileName = file.length > 0 && file[0] == '[' ? "rules.json" : "rules.properties";
        boolean[] hasErrors = {false};
        Rules rules = Rules.parse(RuleFiles.read(file, fileName, _ -> hasErrors[0] = true), _ -> hasErrors[0] = true);
        if (hasErrors[0]) {
            return;
        }
        evaluateCalls(rules, new String(file, UTF_8));
        try {
            Rules reparsed = Rules.parse(rules.toMap());
            assertThat(reparsed).isEqualTo(rules);
            assertThat(reparsed.toMap()).isEqualTo(rules.toMap());
            for (SentinelType type : SentinelType.values()) {
                var changes = SentinelJson.computeChanges(rules, type, SentinelJson.exportRules(rules, type));
                assertThat(changes.updatedRules()).isEmpty();
                assertThat(changes.removedIds()).isEmpty();
            }
        } catch (InvalidRulesException e) {
            throw new AssertionError("The canonical properties or the exported JSON failed to parse", e);
        }
    }

    /** Uses the text after the file's last # as the value of every attribute, so that values are fuzzed too. */
    private static void evaluateCalls(Rules rules, String file) {
        if (rules.getGlobalConfig().cluster() != null) {
            return;
        }
        String value = file.substring(file.lastIndexOf('#') + 1);
        try (Sluice sluice = Sluice.builder().rules(rules).ticker(() -> 0).build()) {
            for (String resource : List.of("r", "a", "POST /a/{id}", value)) {
                if (sluice.guard(resource).tryEnter(_ -> value) instanceof Permit permit) {
                    permit.failure(new Exception());
                }
            }
        }
    }
}
