package io.sluice.rule;

import static io.sluice.rule.RuleFixtures.collectErrors;
import static io.sluice.rule.RuleFixtures.parseRules;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Call;
import io.sluice.Rejection;
import io.sluice.Rules;
import io.sluice.Sluice;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A spelling with one meaning is accepted, and one with two is an error that names the cause. */
class TypedValuesTest {
    private static String[] toLines(String assignment) {
        return assignment.startsWith("rate=") ? new String[] {assignment} : new String[] {"rate=1/s", assignment};
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            rate=100/sec; 100/s
            rate=100 per second; 100/s
            rate=100r/s; 100/s
            rate=5r/m; 5/min
            rate=100rps, 9rpm; 100/s, 9/min
            rate=50 QPS; 50/s
            rate=10k/h, 1.5M/day; 10000/h, 1500000/d
            rate=5/minute, 1/day; 5/min, 1/d
            rate=5 requests per 10 seconds; 5/10s
            rate=5 req/s, 6 calls a minute, 7 every 2 hrs; 5/s, 6/min, 7/2h
            rate=1_000/s, 10 000/min, 100'000/h; 1000/s, 10000/min, 100000/h
            rate=5/1h30min; 5/90min
            rate=1.1250/s, 0.125/min, 1.50/h; 1.1250/s, 0.125/min, 1.5/h
            rate="5/s"; 5/s
            rate='5/s, 9/min'; 5/s, 9/min
            rate="5/s", "9/min"; 5/s, 9/min
            rate=\u201C5/s\u201D; 5/s
            rate="5/s" # peak, was 1,000/s; 5/s
            concurrency=2k // doubled; 2000
            warm-up=30 seconds; 30s
            warm-up=1h30min; 90min
            warm-up=1h 30m; 90min
            warm-up=2 weeks; 14d
            warm-up=1125us; 1.1250ms
            warm-up=PT1.500S; 1500ms
            warm-up=PT1,5S; 1500ms
            refuse=12.345%; 12.345%
            refuse=5 percent; 5%
            algorithm=token_bucket; token-bucket
            algorithm=LeakyBucket; leaky-bucket
            algorithm=Fixed Window; fixed-window
            per=ip, header:X-Tenant # both; ip, header:X-Tenant
            per=header:'A+B', query:filter[a]; header:'A+B', query:filter[a]
            deny="role is a|b"; role is a|b
            deny=role is '!a'|'a #b'|C#; role is '!a'|'a #b'|C#
            deny=header:Host is api.*|*.example.*|a.*.example; header:Host is api.*|*.example.*|a.*.example
            deny=header:User-Agent is Mozilla/4.*|*(KHTML*; header:User-Agent is Mozilla/4.*|*(KHTML*
            deny=header:A is 'a'*'b'; header:A is a*b
            deny=header:A is *a\\,b*; header:A is ''*'a,b'*
            resource="orders"; orders
            resource=a.B:c(int\\,long), r-*\\,x, /{x}\\,{y}; 'a.B:c(int,long)', 'r-'*',x', /{x}\\,{y}
            `deny=header:A is *(X11; Linux*|https://a/#b`; `header:A is *(X11; Linux*|https://a/#b`
            resource=''*' /a #b'; ''*' /a #b'
            resource=Orders#place; Orders#place
            response.body="a" # \\${b}; "a" # \\${b}
            sluice.enabled=off; false
            sluice.enabled=0; false
            sluice.enabled=No # incident; false
            sluice.enabled=N; false
            sluice.enabled=ON; true
            sluice.enabled=1; true
            sluice.enabled=yes; true
            sluice.enabled=y; true
            sluice.console.token="0123456789abcdef"; 0123456789abcdef
            sluice.console.token=0123456789 #abcdef; 0123456789 #abcdef
            sluice.console.token=0123456789\\${abcdef; 0123456789\\${abcdef
            sluice.console.role='a #b'; "a #b"
            sluice.files="a.json", b\\,c.json, 'd #e'; a.json, 'b,c.json', 'd #e'
            """)
    void parse_oneMeaning_printsCanonicalText(String assignment, String expectedCanonical) {
        String property = assignment.split("=", 2)[0];

        Rules rules = parseRules(toLines(assignment));

        assertThat(rules.toMap())
                .containsEntry(
                        property.startsWith("sluice") ? property : "sluice.rule.r." + property, expectedCanonical);
        assertThat(Rules.parse(rules.toMap())).isEqualTo(rules);
        assertThat(Rules.parse(rules.toMap()).toMap()).isEqualTo(rules.toMap());
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            deny=header:User-Agent is *bot* # crawlers => "# crawlers" may be a comment
            deny=role is 'a' # don't, please => may be a comment
            deny=role is a, # more to come => may be a comment
            deny=header:User-Agent is *bot* //crawlers => may be a comment
            deny=header:User-Agent is *bot*# crawlers => may be a comment
            deny=header:User-Agent is *bot*// crawlers => may be a comment
            deny=header:User-Agent is *bot* ; crawlers => write ''*'bot'*' ; crawlers' for this text
            deny=role is a // trial => may be a comment
            resource=orders # checkout => may be a comment
            sluice.files=a.json # flow => may be a comment
            sluice.console.role=operator # on call => may be a comment
            rate=# none => may be a comment
            rate=1.000/min => "1.000" is ambiguous, because the dot may be a thousands separator; write 1000 or 1
            rate=5/s,2.125/min => "2.125" is ambiguous
            concurrency=10.000 => "10.000" is ambiguous
            max-wait=1.500ms => "1.500" is ambiguous
            rate=1,000/min => "1,000" has a separator
            rate=0,5/s => "0,5" has a separator
            rate=1.000.000/d => "1.000.000" has a separator
            refuse=12,5% => "12,5" has a separator
            rate=5/m => minutes or months
            warm-up=10m => minutes or months
            rate=5/week => is not a rate
            rate=5/1w => is not a rate
            warm-up=30min1h => is not a duration
            per=header:X-Tenant+ip => is not one attribute
            per=header:X-Api-Key|ip => is not one attribute
            per=query:a&b => is not one attribute
            per=cookie:a;ip => is not one attribute
            per=ip+principal => comma between attributes
            when=header:X-* is a => is not one attribute
            when=header:Plan is !free => unless or deny to negate
            when=arg:0 is >5 => is not a single value
            when=role is a; => is not a single value
            when=principal is CORP\tom => is not a single value
            when=header:A is .*bot.* => regular expression
            when=header:A is a|^curl => regular expression
            when=header:A is bot$ => regular expression
            when=header:A is (a|b) => regular expression
            when=header:A is v[0-9]+ => regular expression
            when=header:A is a\\.example => regular expression
            when=header:A is Mozilla.*Chrome => regular expression
            when=header:A is %bot% => regular expression
            when=header:User-Agent is curl.* => write 'curl.'* for this text
            when=header:A is 'a*'* => both a wildcard and a literal *
            sluice.enabled=maybe => is not one of true, false
            sluice.console.store=C:\temp => control character
            """)
    void parse_twoMeanings_reportsCause(String assignment, String expectedMessage) {
        assertThat(collectErrors(toLines(assignment)))
                .singleElement()
                .satisfies(error -> assertThat(error.message()).contains(expectedMessage));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            '!free'; !free; paid
            '.'*'bot.'*; .a-bot.b; a-bot
            a\\,b; a,b; a
            *\\${jndi*; a${jndi:b}; a{jndi
            CORP\\mallory; CORP\\mallory; CORPmallory
            """)
    void deny_quotedOrEscapedValue_matchesLiterally(String value, String deniedValue, String admittedValue) {
        try (Sluice sluice =
                Sluice.builder().rules(parseRules("deny=header:A is " + value)).build()) {
            assertThat(sluice.guard("r").tryEnter(Call.of("header:A", deniedValue)))
                    .isInstanceOf(Rejection.class);
            assertThat(sluice.guard("r").tryEnter(Call.of("header:A", admittedValue)))
                    .isNotInstanceOf(Rejection.class);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            GET:orders; 'GET:orders'=stock; stock
            'GET:orders'; GET:orders=stock; stock
            GET:/orders{id}; GET /orders{id}=stock; stock
            GET /orders{id}; GET:/orders{id}=stock; stock
            GET:/orders; GET /orders=stock; stock
            GET /orders; GET:/orders=stock; stock
            'GET:orders'; GET:orders=other, 'GET:orders'=stock; stock
            'GET:/orders'; GET /orders=stock; 'GET:/orders'
            """)
    void parse_aliasInOtherSpelling_appliesToSameResource(String resource, String aliases, String expectedResource) {
        Rule rule = RuleFixtures.parseRule("rate=1/s", "resource=" + resource, "sluice.aliases=" + aliases);

        assertThat(rule.resources()).singleElement().hasToString(expectedResource);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '`', textBlock = """
            stock; stock=other; other; stock
            'stock'; stock=other; other; stock
            stock*; stock=other; stock; other
            GET:/stock{id}; GET /stock{id}=other; other; stock
            """)
    void deny_resourceCondition_resolvesAliasUnlessWildcard(
            String value, String aliases, String deniedResource, String admittedResource) {
        Rules rules = parseRules("resource=*", "deny=resource is " + value, "sluice.aliases=" + aliases);

        try (Sluice sluice = Sluice.builder().rules(rules).build()) {
            assertThat(sluice.guard(deniedResource).tryEnter()).isInstanceOf(Rejection.class);
            assertThat(sluice.guard(admittedResource).tryEnter()).isNotInstanceOf(Rejection.class);
        }
    }

    @Test
    void parse_emptyQuotes_unsetProperty() {
        assertThat(parseRules("rate=1/s", "deny=\"\"", "sluice.console.token=''"))
                .isEqualTo(parseRules("rate=1/s"));
    }
}
