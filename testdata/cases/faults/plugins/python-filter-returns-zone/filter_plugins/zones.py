from zoneinfo import ZoneInfo


class FilterModule:
    def filters(self):
        return {"zone": ZoneInfo, "in_zone": lambda moment, name: moment.replace(tzinfo=ZoneInfo(name))}
