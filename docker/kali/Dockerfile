# The pentest's tools. Conductor runs this image with no network: entrypoint.sh opens the only way out.
# Kali is a rolling release that keeps no old packages, so neither the image nor the packages can be pinned.
FROM docker.io/kalilinux/kali-rolling:latest

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends ffuf libcap2-bin nmap socat sqlmap wapiti \
    && rm -rf /var/lib/apt/lists/*

# Kali gives nmap file capabilities, and such a program cannot start in a container that drops them all.
RUN getcap -r /usr | cut -d ' ' -f 1 | xargs --no-run-if-empty --max-args=1 setcap -r

COPY entrypoint.sh /usr/local/bin/entrypoint.sh
ENV HOME=/tmp
WORKDIR /tmp
USER 65534:65534
ENTRYPOINT ["/bin/bash", "/usr/local/bin/entrypoint.sh"]
