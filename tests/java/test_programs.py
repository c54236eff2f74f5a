# SPDX-License-Identifier: MIT
"""What takes a JVM of its own: loading the jar, virtual threads, the manual and the benchmark."""

import json
import os
import re
import subprocess
import zipfile
from pathlib import Path

import pytest

PATIENCE_SECONDS = 120  # only so that a hang ends

# The manual's fragments become the body of this, one block each.
FRAGMENTS = """
import com.sun.net.httpserver.HttpServer;
import domlock.*;
import java.io.IOException;
import java.net.*;
import java.net.http.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;

public class Fragments {
    static void fetch(String url) {
        System.out.println("fetched " + url);
    }

    /** A loopback server plays the site, and refuses. */
    static HttpResponse<String> send(String url) throws IOException, InterruptedException {
        fetch(url);
        var site = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        site.createContext("/", exchange -> {
            exchange.getResponseHeaders().add("Retry-After", "3600");
            exchange.sendResponseHeaders(429, -1);
        });
        site.start();
        try {
            var page = URI.create("http://127.0.0.1:" + site.getAddress().getPort() + "/");
            return HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build().send(
                    HttpRequest.newBuilder(page).build(), HttpResponse.BodyHandlers.ofString());
        } finally {
            site.stop(0);
        }
    }

    public static void main(String[] arguments) throws Exception {
        String url = "https://example.com/";
        try (var coordinator = DomainCoordinator.open()) {
            %s
        }
    }
}
"""

# What a new record component or a new kind of target would keep from compiling.
PATTERNS = """
import domlock.*;

public class Patterns {
    static Object keyOf(Object told) {
        return switch (told) {
            case Refusal(var target, var reason, var retry) -> target;
            case Description(var key, var group, int limit, var gap, var interval) -> key;
            case KeyStatus(var key, int length, int limit, int waiting, var reason, var pause,
                           var rest, var holders) -> key;
            case KeyStatus.Holder(long pid, var label, var held, var left) -> label;
            default -> null;
        };
    }

    public static void main(String[] arguments) {
        try (var coordinator = DomainCoordinator.open()) {
            var key = (Target) keyOf(coordinator.describe(Target.site("www.example.com")));
            System.out.println(switch (key.kind()) {
                case SITE -> key.name();
                case RAW, GROUP -> "";
            });
        }
    }
}
"""


@pytest.fixture
def jvm(source, table):
    def run(*arguments, status=0, **environment):
        done = subprocess.run(
            [source / "tests/java/jvm.sh", *arguments], env={**os.environ, **environment},
            input="", text=True, capture_output=True, timeout=PATIENCE_SECONDS,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def examples(source):
    manual = (source / "docs/java.md").read_text(encoding="utf-8")
    return re.findall(r"^```java\n(.*?)^```", manual, re.M | re.S)


def test_the_unpacked_library_is_deleted(jvm, tmp_path):
    assert jvm(f"-Djava.io.tmpdir={tmp_path}", "Holder", "example.com", "held").stdout == "held\n"
    assert list(tmp_path.iterdir()) == []


def test_two_class_loaders_share_one_limit_and_one_libdomlock(jvm, build):
    jar = build / "bindings/java/domlock.jar"
    library = (build / ".libs/libdomlock.so").resolve()
    assert jvm("Loaders", jar, jar).stdout.splitlines() == ["granted", "refused", str(library)]


def test_a_missing_libdomlock_says_how_to_install_it(jvm, build):
    found = subprocess.check_output(["ldd", build / "bindings/java/jni.so"], text=True)
    if not re.search(r"libdomlock\S* => not found", found):
        pytest.skip("libdomlock is installed on this machine")
    message = jvm("Holder", "example.com", "held", status=1, TEST_LIBRARY_PATH="").stderr
    assert "libdomlock is missing" in message and "make install" in message


def test_an_unusable_temporary_directory_is_named(jvm, tmp_path):
    absent = tmp_path / "absent"
    message = jvm(f"-Djava.io.tmpdir={absent}", "Holder", "example.com", "held", status=1).stderr
    assert "set java.io.tmpdir" in message and str(absent) in message


def test_a_jar_from_another_machine_says_so(jvm):
    message = jvm("-Dos.arch=vax", "Holder", "example.com", "held", status=1).stderr
    assert "not built for Linux-vax" in message


def test_the_jar_does_not_look_for_libraries_in_the_build_tree(build, tmp_path):
    with zipfile.ZipFile(build / "bindings/java/domlock.jar") as jar:
        [name] = [name for name in jar.namelist() if name.endswith(".so")]
        library = jar.extract(name, tmp_path)
    dynamic = subprocess.check_output(["readelf", "--dynamic", library], text=True)
    assert "libdomlock.so" in dynamic and ".libs" not in dynamic


def test_the_jar_states_its_version(build, version):
    with zipfile.ZipFile(build / "bindings/java/domlock.jar") as jar:
        manifest = jar.read("META-INF/MANIFEST.MF").decode().splitlines()
    assert f"Implementation-Version: {version}" in manifest


def test_the_jar_needs_only_the_base_module(build):
    jdeps = [Path(os.environ["JDK"], "bin/jdeps"), "--print-module-deps"]
    needs = subprocess.check_output([*jdeps, build / "bindings/java/domlock.jar"], text=True)
    assert needs == "java.base\n"


def jdk_21_or_later():
    for release in [Path(os.environ["JDK"], "release"), *Path("/usr/lib/jvm").glob("*/release")]:
        version = release.exists() and re.search(r'JAVA_VERSION="(\d+)', release.read_text())
        if version and int(version[1]) >= 21:
            return str(release.parent)
    pytest.skip("this needs Java 21 or later, and none is installed")


def test_a_thousand_virtual_threads_wait_on_one_carrier(jvm):
    one_carrier = [f"-Djdk.virtualThreadScheduler.{n}=1" for n in ("parallelism", "maxPoolSize")]
    done = jvm(*one_carrier, "VirtualThreads", JDK=jdk_21_or_later())
    assert done.stdout == "1000 served\n"


def test_patterns_written_for_the_first_release_still_compile(jvm, tmp_path):
    (tmp_path / "Patterns.java").write_text(PATTERNS)
    assert jvm(tmp_path / "Patterns.java", JDK=jdk_21_or_later()).stdout == "example.com\n"


def test_the_manuals_program_runs(jvm, examples, tmp_path):
    (tmp_path / "Crawl.java").write_text(examples[0])
    done = jvm(tmp_path / "Crawl.java", "https://example.com/")
    assert done.stdout == "fetching https://example.com/\n"


def test_the_manuals_fragments_run(jvm, examples, tmp_path):
    body = "".join(f"{{\n{fragment}}}\n" for fragment in examples[1:])
    (tmp_path / "Fragments.java").write_text(FRAGMENTS % body)
    any_of, *rest = jvm(tmp_path / "Fragments.java").stdout.splitlines()
    assert any_of in ("fetched https://example.com/", "fetched https://example.org/")
    assert rest == [
        *["fetched https://example.com/"] * 3,
        "PAUSED",
        "example.com: 0 of 4 held, 0 waiting",
        "42",
        "crawler-2",
        "fetched https://example.net/",
        "example.net: 2",
        "host:api.example.net: no limit",
        "ip:192.0.2.7: 4",
        "total:*: 500",
        "Optional[PT1H]",
        "9500 of 10000 per PT1H",
        "leading from page 1",
    ]


def test_the_benchmark_reports_each_round_of_both_sides(jvm, table):
    done = jvm("BindingBench", "--table", table, "--rounds", "2", "--seconds", "0.001")
    times = json.loads(done.stdout)
    assert list(times) == ["domlock", "java-semaphores"]
    assert all(len(rounds) == 2 and min(rounds) > 0 for rounds in times.values())
