# SPDX-License-Identifier: MIT
"""Builds the manual's program with its snippets for Maven and Gradle, offline, and runs it."""

import os
import re
import shutil
import zipfile
from pathlib import Path

import manual
import pytest
from programs import attempt, run

# Debian's plugins stand in for those that Maven would download.
SETTINGS = """<settings><mirrors><mirror>
  <id>debian</id><mirrorOf>*</mirrorOf><url>file:///usr/share/maven-repo</url>
</mirror></mirrors></settings>"""

POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>crawl</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
  </properties>
  <dependencies>%s</dependencies>
  <build><plugins>%s</plugins></build>
</project>"""

GRADLE = """apply plugin: 'java'
%s
task classPath {
    doLast { file('class-path').text = sourceSets.main.runtimeClasspath.asPath }
}"""


def snippet(language, having=""):
    blocks = manual.blocks(manual.SOURCE / "docs/java.md")
    return next(b.text for b in blocks if b.language == language and having in b.text)


def debians_plugin(name):
    folder = Path(f"/usr/share/maven-repo/org/apache/maven/plugins/maven-{name}-plugin")
    jars = list(folder.glob("*/*.jar"))
    assert jars, f"this needs Debian's libmaven-{name}-plugin-java"
    return (f"<plugin><artifactId>{folder.name}</artifactId>"
            f"<version>{jars[0].parent.name}</version></plugin>")


class User:
    """Has an empty home, and a project with the manual's program."""

    def __init__(self, home, build):
        self.build = build
        self.repository = home / ".m2/repository"
        self.repository.mkdir(parents=True)
        (home / ".m2/settings.xml").write_text(SETTINGS)
        self.project = home / "crawl"
        (self.project / "src/main/java").mkdir(parents=True)
        (self.project / "src/main/java/Crawl.java").write_text(snippet("java"))
        self.environment = {
            "HOME": str(home),
            "JAVA_HOME": os.environ["JDK"],
            "JAVA_TOOL_OPTIONS": f"-Duser.home={home} -Daether.offline.protocols=file",
            "PATH": os.environ["PATH"],
        }

    def shell(self, command, directory=None):
        return run("sh", "-ec", command, cwd=directory or self.project, env=self.environment)

    def install(self, standalone):
        command = snippet("sh", "install-maven")
        self.shell(command if standalone else command.replace("-standalone", ""), self.build)

    def maven(self, standalone):
        """Builds the project, and returns its class path."""
        dependency = snippet("xml")
        if not standalone:
            dependency = re.sub("<classifier>.*", "", dependency)
        plugins = "".join(map(debians_plugin, ["resources", "compiler"]))
        (self.project / "pom.xml").write_text(POM % (dependency, plugins))
        log = self.shell("mvn --batch-mode --offline --debug compile")
        return re.search(r" -classpath (\S+)", log)[1]

    def gradle(self, standalone):
        """Builds the project, and returns its class path."""
        script = snippet("groovy")
        if not standalone:
            script = script.replace(":standalone", "")
        (self.project / "build.gradle").write_text(GRADLE % script)
        self.shell("gradle --no-daemon --offline classes classPath")
        return (self.project / "class-path").read_text()

    def crawl(self, class_path, **environment):
        return attempt(Path(os.environ["JDK"], "bin/java"), "--enable-native-access=ALL-UNNAMED",
                       "-cp", class_path, "Crawl", "example.com",
                       env={"DOMLOCK_TABLE": os.environ["DOMLOCK_TABLE"], **environment})


@pytest.fixture
def user(build, table, tmp_path):
    return User(tmp_path, build)


@pytest.mark.parametrize("standalone", [True, False], ids=["standalone", "system"])
@pytest.mark.parametrize("tool", [User.maven, User.gradle])
def test_the_manuals_project_builds_and_runs(tool, standalone, user, build, version):
    user.install(standalone)
    class_path = tool(user, standalone)

    jar = f"domlock-{version}-standalone.jar" if standalone else f"domlock-{version}.jar"
    assert re.findall(r"[^/]*\.jar", class_path) == [jar]
    library = {} if standalone else {"LD_LIBRARY_PATH": str(build / ".libs")}
    assert user.crawl(class_path, **library) == (0, "fetching example.com\n")


def test_the_jar_alone_can_be_installed(user, build, version):
    debians_plugin("install")
    shutil.copy(build / f"bindings/java/domlock-{version}-standalone.jar", user.project)
    user.shell(snippet("sh", "install-file").strip() + " --batch-mode --offline")
    assert user.crawl(user.maven(standalone=True)) == (0, "fetching example.com\n")


def test_sources_and_javadoc_go_to_the_repository_that_is_named(user, source, version):
    other = user.project / "a repository"
    user.shell(f"make install-maven MAVEN_REPOSITORY='{other}'", user.build)

    assert list(user.repository.iterdir()) == []
    stem = other / f"domlock/domlock/{version}/domlock-{version}"
    with zipfile.ZipFile(f"{stem}-sources.jar") as jar:
        packed = {name: jar.read(name) for name in jar.namelist() if name.endswith(".java")}
    originals = (source / "bindings/java/domlock").glob("*.java")
    assert packed == {f"domlock/{path.name}": path.read_bytes() for path in originals}
    with zipfile.ZipFile(f"{stem}-javadoc.jar") as jar:
        assert b"Waits for a permit." in jar.read("domlock/DomainCoordinator.html")
